//! Serves one shared detector over HTTP, on loopback unless another address is given.
//!
//! ```sh
//! cargo run --release --example serve -- [model] [address]
//! curl 127.0.0.1:8080/detect --json '["cállate, nadie te preguntó", "buenos días"]'
//! ```
//!
//! A model of `-` is the embedded one. There is no authentication: put a proxy in front of any
//! address but loopback.

use aggro_profile::{Detector, Verdict};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let detector = match arguments.next().filter(|model| model != "-") {
        Some(model) => Detector::load(model)?,
        None => Detector::spanish(),
    };
    let address = arguments.next().unwrap_or("127.0.0.1:8080".to_owned());
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("listening on {}", listener.local_addr()?);

    // A detector is a handle, so each request's clone shares the one model.
    let service = Router::new()
        .route("/detect", post(detect))
        .layer(DefaultBodyLimit::max(aggro_profile::MAX_TWEET_BYTES))
        .with_state(detector);
    Ok(axum::serve(listener, service).await?)
}

/// Scoring keeps a processor busy, so it leaves the threads that serve connections.
async fn detect(
    State(detector): State<Detector>,
    Json(tweets): Json<Vec<String>>,
) -> Result<Json<Vec<Verdict>>, StatusCode> {
    let verdicts = tokio::task::spawn_blocking(move || detector.detect_batch(&tweets)).await;
    verdicts
        .map(Json)
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
