//! Searches the whole page by words.

use super::lines::Line;
use kit_util::text::clip;

struct Hit<'a> {
    line: &'a Line,
    /// The nearest heading before it, or else the named part that holds it.
    under: Option<&'a Line>,
    matched_words: usize,
}

/// The lines that hold the most of the words, up to `limit` of them.
pub fn find(lines: &[Line], query: &str, limit: usize) -> Vec<String> {
    let query = query.to_lowercase();
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut hits = Vec::new();
    search(lines, None, &words, &mut hits);
    let most = hits.iter().map(|hit| hit.matched_words).max().unwrap_or(0);
    hits.retain(|hit| hit.matched_words == most);
    // "Parcel 12" comes before "Parcel 120".
    hits.sort_by_key(|hit| (hit.line.r#ref.is_none(), hit.line.words.len()));
    let place = |under: &Line| format!(" (under {:?})", clip(&under.words, 40));
    let shown = hits.iter().take(limit).map(|hit| hit.line.text.clone() + &hit.under.map(place).unwrap_or_default());
    shown.chain((hits.len() > limit).then(|| format!("… {} more; add a word", hits.len() - limit))).collect()
}

fn search<'a>(lines: &'a [Line], mut under: Option<&'a Line>, words: &[&str], hits: &mut Vec<Hit<'a>>) {
    for line in lines {
        let own = line.words.to_lowercase();
        let in_text = words.iter().filter(|word| own.contains(**word)).count();
        if in_text > 0 || words == [line.kind.as_str()] {
            hits.push(Hit { line, under, matched_words: in_text + usize::from(words.contains(&line.kind.as_str())) });
        }
        search(&line.children, Some(line).filter(|it| !it.words.is_empty()).or(under), words, hits);
        if line.kind == "heading" {
            under = Some(line);
        }
    }
}
