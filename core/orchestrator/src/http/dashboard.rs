//! The dashboard's page.

use axum::{
    http::header,
    response::{Html, IntoResponse},
};

/// Holds no data, so it is open to all: its script asks for the token.
pub async fn page() -> impl IntoResponse {
    const POLICY: &str = "default-src 'unsafe-inline' data:; connect-src 'self'; frame-ancestors 'none'";
    ([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(kit_report::shell("Runs", include_str!("ui.html"))))
}
