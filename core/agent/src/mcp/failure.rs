use kit_util::http;
use rmcp::{ServiceError, service::ClientInitializeError, transport::streamable_http_client::StreamableHttpError};
use std::error::Error;

/// An error with its causes. rmcp's own chain stops short of what the network said.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let transport = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ClientInitializeError::TransportError { error, .. }), _) => Some(&error.error),
        (_, Some(ServiceError::TransportSend(error))) => Some(&error.error),
        _ => None,
    };
    match transport.and_then(|error| error.downcast_ref::<StreamableHttpError<reqwest::Error>>()) {
        Some(StreamableHttpError::Client(network)) => http::explain(network),
        _ => http::explain(error),
    }
}

/// Whether the server answered the opening request, but would not take it. It may speak another revision or transport.
pub fn is_refusal(error: &ClientInitializeError) -> bool {
    match error {
        ClientInitializeError::JsonRpcError(_)
        | ClientInitializeError::UncorrelatedErrorResponse { .. }
        | ClientInitializeError::NoCompatibleProtocolVersion { .. } => true,
        ClientInitializeError::TransportError { error, .. } => matches!(
            error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>(),
            // rmcp gives the status only in this text.
            Some(StreamableHttpError::UnexpectedServerResponse(said))
                if ["HTTP 400", "HTTP 404", "HTTP 405"].iter().any(|status| said.starts_with(status))
        ),
        _ => false,
    }
}
