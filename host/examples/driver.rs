//! Puts the tower layer around a hyper client, and drives it as `tests/adapters/README.md` describes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use bytes::Bytes;
use errwarden::tower::{Body, Deadline, EnforceLayer};
use errwarden::{Engine, Tenants};
use http::{HeaderName, Request, Response};
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde::Deserialize;
use serde_json::json;
use tower::{BoxError, Layer, ServiceExt};

#[derive(Deserialize)]
struct Order {
    method: String,
    url: String,
    headers: BTreeMap<String, String>,
    body: Option<String>,
    one_shot: bool,
    honours_key: bool,
    deadline_ms: Option<u64>,
}

#[tokio::main(worker_threads = 1)]
async fn main() -> Result<(), BoxError> {
    let policy = std::env::args().nth(1).ok_or("give the text of a policy")?;
    let engine = Engine::builder().cache_dir(std::env::current_exe()?.with_file_name("cache")).build()?;
    let tenants = Tenants::new(engine.load(policy)?);
    let client = Client::builder(TokioExecutor::new()).build_http();
    println!("{}", json!({ "ready": true }));
    for line in std::io::stdin().lines() {
        let order: Order = serde_json::from_str(&line?)?;
        let mut layer = EnforceLayer::new(tenants.clone());
        if order.honours_key {
            layer = layer.honours_key(HeaderName::from_static("idempotency-key"));
        }
        let mut request = Request::builder().method(&*order.method).uri(order.url);
        request = order.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        if let Some(ms) = order.deadline_ms {
            request = request.extension(Deadline(Instant::now() + Duration::from_millis(ms)));
        }
        let body = Full::<Bytes>::from(order.body.unwrap_or_default());
        let body = if order.one_shot { BodyExt::boxed(StreamBody::new(BodyStream::new(body))) } else { body.boxed() };
        match report(layer.layer(client.clone()).oneshot(request.body(body)?).await?).await {
            Ok(()) => println!("{}", json!({ "end": true })),
            Err(error) => println!("{}", json!({ "error": error.to_string() })),
        }
    }
    Ok(())
}

async fn report(mut reply: Response<Body>) -> Result<(), BoxError> {
    let headers: BTreeMap<_, _> =
        reply.headers().iter().map(|(name, value)| (name.as_str(), value.to_str().ok())).collect();
    println!("{}", json!({ "status": reply.status().as_u16(), "headers": headers, "decoded": false }));
    while let Some(frame) = reply.frame().await {
        if let Some(data) = frame?.data_ref() {
            println!("{}", json!({ "data": BASE64_STANDARD.encode(data) }));
        }
    }
    Ok(())
}
