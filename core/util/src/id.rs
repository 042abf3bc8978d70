use rand::distr::{Alphanumeric, SampleString};

/// `<prefix>_<uuid>`, which cannot be guessed.
pub fn with_uuid(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Builder::from_random_bytes(rand::random()).into_uuid())
}

/// `<prefix>_` and twelve random letters and digits.
pub fn short(prefix: &str) -> String {
    format!("{prefix}_{}", Alphanumeric.sample_string(&mut rand::rng(), 12))
}
