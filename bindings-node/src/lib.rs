//! The engine as one Node.js addon. Data crosses as JSON strings and Buffers.

pub mod browser;
pub mod replay;

fn node_error(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}
