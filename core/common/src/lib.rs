//! What every part of the engine shares.

pub mod json;
pub mod text;
pub mod time;
pub mod typescript;
