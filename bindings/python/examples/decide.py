"""Asks what to do about a POST that got a 503."""

import errwarden

policy = errwarden.Engine().shipped("default")
failure: errwarden.Failure = {"status": 503, "body": "no route to 10.2.3.4:5432"}
verdict = policy.decide({"failure": failure, "context": {"method": "POST", "attempt": 1}})
if envelope := verdict.envelope:
    print(envelope.code, envelope.outcome, envelope.action)
