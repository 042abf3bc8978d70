//! What every part of the engine shares: JSON limits, text, time, ids, masking and the HTTP client.
//!
//! Owns nothing about browsers, checks or agents, and may use no other crate of ours.

pub mod files;
pub mod http;
pub mod id;
pub mod json;
pub mod keys;
pub mod mask;
pub mod pattern;
pub mod schema;
pub mod text;
pub mod time;
pub mod tls;
pub mod typescript;
mod whole_numbers;
