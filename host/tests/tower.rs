//! What is particular to the tower layer. `tests/adapters` has the scenarios that it shares with the other adapters.

use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::routing::get;
use bytes::Bytes;
use errwarden::tower::{Body, Deadline, EnforceLayer, Tenant};
use errwarden::{Action, Code, Context, Engine, Envelope, Outcome, Source, Tenants, Tool, Verdict};
use futures_util::{StreamExt, stream};
use http::request::Builder;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode};
use http_body::Frame;
use http_body_util::{BodyExt, Full, Limited, StreamBody};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use tokio::net::{TcpListener, TcpSocket};
use tower::retry::budget::TpsBudget;
use tower::{BoxError, Layer, ServiceExt, service_fn};

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new().unwrap());
const SECRET: &str = "plum-orchard-lantern";

fn tenants() -> Tenants {
    Tenants::new(ENGINE.load("version = 1\n[retry]\nbackoff_ms = 1").unwrap())
}

fn layer() -> EnforceLayer {
    EnforceLayer::new(tenants())
}

fn json(status: u16) -> http::response::Builder {
    Response::builder().status(status).header("content-type", "application/json")
}

/// Sends a request to a service that always gives this reply. Also returns the headers of each attempt.
async fn exchange(
    layer: &EnforceLayer,
    request: Builder,
    body: &str,
    reply: Response<impl Into<Bytes>>,
) -> (Response<Body>, Vec<HeaderMap>) {
    let attempts = Arc::new(Mutex::new(Vec::new()));
    let (seen, reply) = (Arc::clone(&attempts), reply.map(|body| Full::new(body.into())));
    let service = layer.layer(service_fn(move |request: Request<Body>| {
        seen.lock().unwrap().push(request.headers().clone());
        std::future::ready(Ok::<_, Infallible>(reply.clone()))
    }));
    let reply = service.oneshot(request.body(body.to_owned()).unwrap()).await.unwrap();
    (reply, attempts.lock().unwrap().clone())
}

fn verdict<B>(reply: &Response<B>) -> &Verdict {
    reply.extensions().get().unwrap()
}

fn envelope<B>(reply: &Response<B>) -> &Envelope {
    verdict(reply).envelope.as_ref().unwrap()
}

async fn text(reply: Response<Body>) -> String {
    String::from_utf8(reply.into_body().collect().await.unwrap().to_bytes().into()).unwrap()
}

fn trailers(name: &'static str, value: &'static str) -> HeaderMap {
    HeaderMap::from_iter([(name.parse().unwrap(), HeaderValue::from_static(value))])
}

#[tokio::test]
async fn a_tenant_gets_its_own_policy_and_a_swap_applies_to_the_next_request() {
    let tenants = tenants();
    let layer = EnforceLayer::new(tenants.clone());
    let policy_of = async |tenant: &str| {
        let request = Request::get("/").extension(Tenant(tenant.into()));
        let (reply, _) = exchange(&layer, request, "", json(404).body("{}").unwrap()).await;
        verdict(&reply).decided_by.digest.clone()
    };
    assert_eq!(policy_of("acme").await, tenants.default_policy().digest());
    tenants.insert("acme", ENGINE.shipped("transparent").unwrap());
    assert_eq!(policy_of("acme").await, tenants.get("acme").digest());
    assert_eq!(policy_of("globex").await, tenants.default_policy().digest());
}

#[tokio::test]
async fn a_hint_in_the_context_lets_a_post_be_resent() {
    let tool = Some(Tool { read_only_hint: Some(true), ..Tool::default() });
    let request = Request::post("/").extension(Context { tool, ..Context::default() });
    let (_, attempts) = exchange(&layer(), request, "{}", json(503).body("").unwrap()).await;
    assert_eq!(attempts.len(), 3);
}

#[tokio::test]
async fn an_mcp_request_is_answered_in_kind_when_the_upstream_is_not() {
    for (method, sent) in [("tools/call", 1), ("tools/list", 3)] {
        let call =
            format!(r#"{{"jsonrpc":"2.0","id":9007199254740993,"method":"{method}","params":{{"name":"pay"}}}}"#);
        let (reply, attempts) = exchange(&layer(), Request::post("/"), &call, json(502).body("").unwrap()).await;
        assert_eq!(attempts.len(), sent);
        assert!(text(reply).await.contains(r#""id":9007199254740993"#));
    }
}

#[tokio::test]
async fn a_spent_budget_leaves_the_retry_to_the_caller() {
    let one_resend_each = layer().budget(TpsBudget::new(Duration::from_secs(60), 0, 1.0));
    let (reply, attempts) = exchange(&one_resend_each, Request::get("/"), "", json(503).body("").unwrap()).await;
    assert_eq!(attempts.len(), 2);
    assert_eq!(envelope(&reply).action, Action::Retry);
}

#[tokio::test]
async fn only_a_body_within_the_replay_limit_is_resent() {
    for (body, sent) in [("1234", 3), ("12345", 1)] {
        let (_, attempts) =
            exchange(&layer().replay_limit(4), Request::put("/"), body, json(503).body("").unwrap()).await;
        assert_eq!(attempts.len(), sent);
    }
}

#[tokio::test]
async fn the_earlier_of_timeout_and_deadline_ends_a_call() {
    let (soon, late) = (Duration::from_millis(1), Duration::from_secs(3600));
    for (timeout, deadline) in [(soon, late), (late, soon), (Duration::MAX, soon)] {
        let silent = service_fn(|_| pending::<Result<Response<String>, Infallible>>());
        let request = Request::post("/").extension(Deadline(Instant::now() + deadline)).body(String::new());
        let reply = layer().timeout(timeout).layer(silent).oneshot(request.unwrap()).await.unwrap();
        assert_eq!((envelope(&reply).code, envelope(&reply).outcome), (Code::Timeout, Outcome::Indeterminate));
    }
}

#[tokio::test]
async fn a_request_that_breaks_off_is_never_sent() {
    let broken = Limited::new(StreamBody::new(stream::iter([Err::<Frame<Bytes>, _>(io::Error::other("gone"))])), 9);
    let unreachable = service_fn(async |_| -> Result<Response<String>, Infallible> { panic!("it was sent") });
    let reply = layer().layer(unreachable).oneshot(Request::post("/").body(broken).unwrap()).await.unwrap();
    assert_eq!((envelope(&reply).source, envelope(&reply).outcome), (Source::Gateway, Outcome::Failed));
}

#[tokio::test]
async fn credentials_are_found_in_marked_headers_and_forms() {
    let mut marked = HeaderValue::from_static(SECRET);
    marked.set_sensitive(true);
    let form = Request::post("/").header("content-type", "application/x-www-form-urlencoded");
    for (request, body) in
        [(Request::post("/").header("x-pass", marked), String::new()), (form, format!("a=1&client_secret={SECRET}"))]
    {
        let echo = json(400).body(format!(r#"{{"message": "We do not know {SECRET} here"}}"#)).unwrap();
        let shown = text(exchange(&layer(), request, &body, echo).await.0).await;
        assert!(shown.contains("We do not know") && !shown.contains(SECRET), "{shown}");
    }
}

#[tokio::test]
async fn the_upstream_is_offered_only_codings_that_can_be_read() {
    for (asked, offered) in
        [("gzip, zstd;q=0.9, BR;q=0.5", "gzip, BR;q=0.5"), ("*", "identity"), ("br,gzip", "br,gzip")]
    {
        let request = Request::get("/").header("accept-encoding", asked);
        let (_, attempts) = exchange(&layer(), request, "", json(200).body("{}").unwrap()).await;
        assert_eq!(attempts[0]["accept-encoding"], offered);
    }
}

#[tokio::test]
async fn a_brotli_failure_is_read() {
    // One stored block of the text, after RFC 7932: a header with its length less one, then an empty last block.
    let plain = br#"{"message": "No such order"}"#;
    let header = ((plain.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes();
    let reply = json(404).header("content-encoding", "br").body([&header[..3], plain, &[3]].concat()).unwrap();
    let (reply, _) = exchange(&layer(), Request::get("/"), "", reply).await;
    assert!(envelope(&reply).message.contains("No such order"));
}

#[tokio::test]
async fn trailers_follow_an_inspected_body() {
    for (kind, body) in [("application/json", "{}"), ("text/event-stream", "data: 1\n\n")] {
        let service = service_fn(move |_| async move {
            let body = Full::from(body).with_trailers(async { Some(Ok(trailers("server-timing", "db;dur=5"))) });
            Response::builder().header("content-type", kind).body(body)
        });
        let reply = layer().layer(service).oneshot(Request::new(String::new())).await.unwrap();
        let whole = reply.into_body().collect().await.unwrap();
        assert_eq!(whole.trailers(), Some(&trailers("server-timing", "db;dur=5")));
        assert_eq!(whole.to_bytes(), body);
    }
}

#[tokio::test]
async fn a_line_end_split_across_reads_is_not_held_back() {
    let parts = ["data: 1\r\n\r", "\n"];
    let service = service_fn(move |_| async move {
        let frames = stream::iter(parts.map(|part| Ok::<_, Infallible>(Frame::data(Bytes::from(part)))));
        Response::builder()
            .header("content-type", "text/event-stream")
            .body(StreamBody::new(frames.chain(stream::pending())))
    });
    let mut reply = layer().layer(service).oneshot(Request::new(String::new())).await.unwrap();
    for part in parts {
        assert_eq!(reply.frame().await.unwrap().unwrap().into_data().unwrap(), part);
    }
}

#[tokio::test]
async fn a_grpc_stream_flows_both_ways_with_its_trailers() {
    let echo = service_fn(async |request: Request<Body>| {
        Response::builder().header("content-type", "application/grpc+proto").body(request.into_body())
    });
    let frames = [Frame::data(Bytes::from("\0\0\0\0\x01a")), Frame::trailers(trailers("grpc-status", "0"))];
    // The stream stays open, so a layer that waited for its end would hang.
    let open = StreamBody::new(stream::iter(frames.map(Ok::<_, Infallible>)).chain(stream::pending()));
    let mut reply = layer().layer(echo).oneshot(Request::post("/").body(open).unwrap()).await.unwrap();
    assert_eq!(reply.frame().await.unwrap().unwrap().into_data().unwrap(), "\0\0\0\0\x01a");
    assert_eq!(reply.frame().await.unwrap().unwrap().into_trailers().unwrap(), trailers("grpc-status", "0"));
}

#[tokio::test]
async fn a_grpc_error_without_messages_is_scrubbed_in_its_headers() {
    let error = Response::builder().header("content-type", "application/grpc").header("grpc-status", "5");
    let error = error.header("grpc-message", format!("No%0A%C3%A9%20for%20{SECRET}")).header("debug", "10.2.3.4");
    let request = Request::post("/").header("x-api-key", SECRET);
    let (reply, _) = exchange(&layer(), request, "", error.body("").unwrap()).await;
    let headers = reply.headers();
    assert_eq!((reply.status(), headers.get("debug")), (StatusCode::OK, None));
    assert_eq!([&headers["content-type"], &headers["grpc-status"]], ["application/grpc", "5"]);
    assert_eq!(headers["grpc-message"], "No%0A%C3%A9 for [credential]");
    // Otherwise HTTP/2 would not end the stream with the headers, and the client would wait for trailers.
    assert!(http_body::Body::is_end_stream(reply.body()));
}

#[tokio::test]
async fn a_grpc_error_after_messages_is_scrubbed_in_its_trailers() {
    let service = service_fn(async |_| {
        let ending = [("grpc-status", "14"), ("grpc-message", "lost 10.2.3.4"), ("grpc-retry-pushback-ms", "soon")];
        let ending = ending.into_iter().flat_map(|(name, value)| trailers(name, value)).map(|(n, v)| (n.unwrap(), v));
        let frames = [Frame::data(Bytes::from("\0\0\0\0\x01a")), Frame::trailers(ending.collect())];
        let body = StreamBody::new(stream::iter(frames.map(Ok::<_, Infallible>)));
        Response::builder().header("content-type", "application/grpc").body(body)
    });
    let reply = layer().layer(service).oneshot(Request::new(String::new())).await.unwrap().collect().await.unwrap();
    let ending = reply.trailers().unwrap();
    let seen = ["grpc-status", "grpc-message", "grpc-retry-pushback-ms"].map(|name| &ending[name]);
    assert_eq!(
        (seen.map(|it| it.to_str().unwrap()), ending.get("content-type")),
        (["14", "lost [address]", "-1"], None)
    );
    assert_eq!(reply.to_bytes(), "\0\0\0\0\x01a");
}

async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

#[tokio::test]
async fn a_protected_router_and_a_protected_client_agree() {
    let failing = async || (StatusCode::BAD_GATEWAY, "lost 10.0.0.7:5432 during COMMIT");
    let url = serve(Router::new().route("/", get("fine").post(failing)).layer(layer())).await;
    let client = layer().layer(Client::builder(TokioExecutor::new()).build_http());
    let send = async |request: Builder| client.clone().oneshot(request.body(String::new()).unwrap()).await.unwrap();
    assert_eq!(text(send(Request::get(&url)).await).await, "fine");
    let reply = send(Request::post(&url)).await;
    assert_eq!((envelope(&reply).outcome, envelope(&reply).action), (Outcome::Indeterminate, Action::VerifyFirst));
    assert!(!text(reply).await.contains("10.0.0.7"));
}

#[tokio::test]
async fn a_refusal_after_a_redirect_is_no_proof() {
    let url = serve(Router::new().fallback(StatusCode::SEE_OTHER)).await;
    let bound = TcpSocket::new_v4().unwrap();
    bound.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let refusing: http::Uri = format!("http://{}/", bound.local_addr().unwrap()).parse().unwrap();
    let following = service_fn(move |request| {
        let (client, location) = (Client::builder(TokioExecutor::new()).build_http::<Body>(), refusing.clone());
        async move {
            client.request(request).await?;
            Ok::<_, BoxError>(client.get(location).await?)
        }
    });
    let reply = layer().layer(following).oneshot(Request::post(url).body(String::new()).unwrap()).await.unwrap();
    assert_eq!(envelope(&reply).outcome, Outcome::Indeterminate);
}
