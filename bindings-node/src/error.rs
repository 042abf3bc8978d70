use kit_util::json;
use serde::Serialize;

pub fn node_error(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}

/// An error whose message is JSON, from which its package rebuilds the right class.
pub fn data_error(error: impl Serialize) -> napi::Error {
    node_error(json::to_string(&error))
}
