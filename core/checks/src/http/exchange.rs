//! Passes one request, given as plain data, through a router.

use super::{Access, ApiError, Code, Incoming};
use crate::{Issue, RunnerError};
use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Extensions, Request, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use tower::ServiceExt;
use ts_rs::TS;
use url::{Position, Url};

#[derive(Serialize, TS)]
pub struct Outgoing {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
}

/// Routes find their [`Caller`](super::Caller) among the extensions.
pub async fn exchange(
    router: Router,
    access: &Access,
    request: Incoming,
    body: Vec<u8>,
    extensions: Extensions,
) -> Outgoing {
    let response = route(router, access, request, body, extensions).await.unwrap_or_else(ApiError::into_response);
    let (parts, body) = response.into_parts();
    let headers =
        parts.headers.iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    Outgoing { status: parts.status.as_u16(), headers: headers.collect(), body: String::from_utf8_lossy(&body).into() }
}

async fn route(
    router: Router,
    access: &Access,
    incoming: Incoming,
    body: Vec<u8>,
    mut extensions: Extensions,
) -> Result<Response, ApiError> {
    let url =
        Url::parse(&incoming.url).map_err(|error| Issue::new([], format!("the address is not valid: {error}")))?;
    extensions.insert(access.identify(&incoming, &url)?);
    let request = Request::builder().method(&*incoming.method).uri(&url[Position::BeforePath..Position::AfterQuery]);
    let mut request = request.body(Body::from(body)).map_err(|error| Issue::new([], error))?;
    *request.extensions_mut() = extensions;

    let Ok(response) = router.oneshot(request).await;
    tracing::debug!(method = incoming.method, path = url.path(), status = response.status().as_u16(), "answered");
    if response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json")
        || response.status().as_u16() < 400
    {
        return Ok(response);
    }
    // The router's own refusals get the same JSON form as ours.
    let (method, path) = (&incoming.method, url.path());
    let error = match response.status() {
        StatusCode::NOT_FOUND => Code::NotFound.because(format!("There is no route {path}")),
        StatusCode::METHOD_NOT_ALLOWED => Code::MethodNotAllowed.because(format!("{path} does not take {method}")),
        StatusCode::BAD_REQUEST => {
            let reason = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
            return Err(Issue::new([], String::from_utf8_lossy(&reason)).into());
        }
        status => RunnerError::ExecutionFailed { details: status.to_string() }.into(),
    };
    Ok((response.headers().get(header::ALLOW).cloned().map(|allow| [(header::ALLOW, allow)]), error).into_response())
}
