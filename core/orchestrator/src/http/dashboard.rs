//! The dashboard's page, which `scripts/bundle-injected.mjs` builds from `typescript/dashboard`.

use axum::{
    http::header,
    response::{Html, IntoResponse},
};

const PAGE: &str = include_str!("../../../../typescript/dashboard/dist/index.html");

/// Holds no data, so it is open to all: its script asks for the token.
pub async fn page() -> impl IntoResponse {
    // The rest of the policy is in the page, with its script's hash. This part works only as a header.
    ([(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")], Html(PAGE))
}
