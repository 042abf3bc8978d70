use std::{borrow::Cow, fs::File, io, io::Read, path::Path};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is larger than the limit of {0} MiB")]
    TooLarge(u64),
    #[error("is not UTF-8 text")]
    NotText,
}

/// Reads a text file without its byte order mark. No more than the limit is ever loaded.
pub fn read_file(path: &Path, limit_mib: u64) -> Result<String, ReadError> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(ReadError::TooLarge(limit_mib));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(ReadError::NotText),
    }
}

/// UTF-8 without its byte order mark. Bytes that are not text become U+FFFD, as they do in Node.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// At most `max_chars` of the text, with an ellipsis if there was more.
pub fn clip(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// What is inside a code fence that surrounds the whole text. Any other text is kept as it is.
pub fn without_fence(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| {
        let is_label = |label: &str| label.trim().chars().all(|c| c.is_ascii_alphanumeric());
        let body = inside.split_once('\n').filter(|(label, _)| is_label(label)).map(|(_, body)| body);
        body.unwrap_or_else(|| inside.trim_start_matches("json")).trim()
    })
}

/// The known word that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_WORD: usize = 64;
    if word.len() > LONGEST_WORD {
        return None;
    }
    let word = word.to_lowercase();
    let allowed_edits = (word.len() / 3).max(1);
    let distances = known.into_iter().map(|it| (strsim::damerau_levenshtein(&word, &it.to_lowercase()), it));
    distances.filter(|(edits, _)| *edits <= allowed_edits).min_by_key(|(edits, _)| *edits).map(|(_, it)| it)
}
