/// `<prefix>_<uuid>`, which cannot be guessed.
pub fn with_uuid(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Builder::from_random_bytes(rand::random()).into_uuid())
}
