//! An axum router behind the layer, with a policy for each tenant. It serves one request and prints the reply.

use axum::extract::Request;
use axum::routing::post;
use axum::{Router, middleware};
use errwarden::tower::{EnforceLayer, Tenant};
use errwarden::{Engine, Tenants};
use http::StatusCode;
use tower::{BoxError, ServiceExt};

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let engine = Engine::new()?;
    let tenants = Tenants::new(engine.shipped("default")?);
    tenants.insert("acme", engine.shipped("transparent")?);

    let app = Router::new()
        .route("/pay", post(async || (StatusCode::BAD_GATEWAY, "lost 10.0.0.7:5432 during COMMIT")))
        .layer(EnforceLayer::new(tenants))
        .layer(middleware::map_request(authenticate));

    let reply = app.oneshot(Request::post("/pay").body(String::new())?).await?;
    println!("{}", String::from_utf8_lossy(&axum::body::to_bytes(reply.into_body(), usize::MAX).await?));
    Ok(())
}

/// A real gateway takes the tenant from a credential that it has verified.
async fn authenticate(mut request: Request) -> Request {
    request.extensions_mut().insert(Tenant("globex".into()));
    request
}
