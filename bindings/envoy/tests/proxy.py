"""A real Envoy on loopback, with the configuration that ships."""

import http.client
import json
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import tomli_w
import yaml

ROOT = Path(__file__).parents[3]
PATIENCE = 120


def wait_until(condition):
    give_up = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.02)
    return result


def shipped(name):
    return (ROOT / "bindings/envoy/config" / name).read_text(encoding="utf-8")


class Envoy:
    """Runs inside a `with` block. Before that, `listener`, `manager`, `routes` and `cluster` may be changed."""

    def __init__(self, upstream_url, settings=None, module="errwarden_envoy"):
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.module = module
        self.bootstrap = yaml.safe_load(shipped("envoy.yaml"))
        self.bootstrap["admin"] = {"address": {"socket_address": {"address": "127.0.0.1", "port_value": 0}}}
        [self.listener] = self.bootstrap["static_resources"]["listeners"]
        [self.cluster] = self.bootstrap["static_resources"]["clusters"]
        self.manager = self.listener["filter_chains"][0]["filters"][0]["typed_config"]
        self.routes = self.manager["route_config"]["virtual_hosts"][0]["routes"]
        self.listener["address"]["socket_address"]["port_value"] = 0
        endpoint = self.cluster["load_assignment"]["endpoints"][0]["lb_endpoints"][0]["endpoint"]
        endpoint["address"]["socket_address"]["port_value"] = urlsplit(upstream_url).port
        source = self.manager["http_filters"][0]["config_discovery"]["config_source"]
        source["path_config_source"]["path"] = str(self.folder / "filter.yaml")
        self.configure(settings)

    def configure(self, settings):
        """Gives the filter these settings, the way an operator would: by renaming a file into place."""
        text = shipped("filter.yaml").replace("errwarden_envoy.wasm", f"{self.module}.wasm")
        if settings is not None:
            document = yaml.safe_load(text)
            document["resources"][0]["typed_config"]["config"]["configuration"]["value"] = tomli_w.dumps(settings)
            text = json.dumps(document)
        (self.folder / "next.yaml").write_text(text)
        (self.folder / "next.yaml").rename(self.folder / "filter.yaml")

    def __enter__(self):
        (self.folder / "envoy.json").write_text(json.dumps(self.bootstrap))
        options = ["--disable-hot-restart", "--concurrency", "1", "--log-level", "warn"]
        options += ["--config-path", self.folder / "envoy.json", "--admin-address-path", self.folder / "admin"]
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(["envoy", *options], cwd=ROOT, stdout=log, stderr=log)
        try:
            wait_until(self.is_ready)
            assert "failed to load" not in self.log(), self.log()
        except BaseException:
            self.__exit__()
            raise
        [listener] = json.loads(self.admin("/listeners?format=json"))["listener_statuses"]
        self.port = listener["local_address"]["socket_address"]["port_value"]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.scratch.cleanup()

    def is_ready(self):
        assert self.process.poll() is None, self.log()
        try:
            return (self.folder / "admin").stat().st_size and self.admin("/ready")
        except (FileNotFoundError, urllib.error.HTTPError):
            return False

    def log(self):
        return (self.folder / "log").read_text()

    def admin(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{(self.folder / 'admin').read_text()}{path}") as reply:
            return reply.read()

    def count(self, statistic):
        """The sum of the counters whose names match."""
        return sum(int(line.split()[-1]) for line in self.admin(f"/stats?filter={statistic}").splitlines())

    def request(self, method, path, headers=None, body=None):
        """The reply, once its headers have come."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, body, {"connection": "close"} | (headers or {}))
        return connection.getresponse()
