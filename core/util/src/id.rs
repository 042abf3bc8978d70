use rand::distr::{Alphanumeric, SampleString};

/// `<prefix>_<uuid>`, which cannot be guessed.
pub fn with_uuid(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Builder::from_random_bytes(rand::random()).into_uuid())
}

/// `<prefix>_` and twelve random letters and digits.
pub fn short(prefix: &str) -> String {
    format!("{prefix}_{}", Alphanumeric.sample_string(&mut rand::rng(), 12))
}

/// Eight characters, a consonant and a digit in turn: a valid name in most places, and never a word or a number.
pub fn unique_word() -> String {
    let pick = |from: &[u8]| char::from(from[rand::random_range(..from.len())]);
    (0..4).flat_map(|_| [pick(b"bcdfghjkmnpqrstvwxz"), pick(b"0123456789")]).collect()
}
