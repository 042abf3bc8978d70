//! Follows the text that a test types into the writes that carry it to the app.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::{collections::VecDeque, sync::Arc};
use tokio::time::Instant;

const MOST_FIELDS: usize = 50;
/// A shorter word may be in a token by chance.
const SHORTEST_WORD: usize = 4;
const MOST_WORDS: usize = 8;

/// One entry of text into one field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub field: Arc<str>,
    pub at: Instant,
}

struct Text {
    entry: Entry,
    words: Vec<String>,
    is_sent: bool,
}

/// Which of the typed texts a write holds. A text is in neither list if the write could not be read.
#[derive(Clone, Debug, Default)]
pub struct Cargo {
    pub carries: Vec<Entry>,
    pub lacks: Vec<Entry>,
    /// Whether it is the first to carry one of them.
    pub has_news: bool,
}

#[derive(Default)]
pub struct Typed(VecDeque<Text>);

impl Typed {
    /// Only words and plain numbers count. Apps rewrite spaces, marks, phone numbers and dates as they please.
    pub fn note(&mut self, field: &str, text: &str) {
        self.0.retain(|known| *known.entry.field != *field);
        self.0.truncate(MOST_FIELDS - 1);
        let is_number = text.trim().parse::<f64>().is_ok() && !text.trim().starts_with(['0', '+']);
        let text = if is_number { text.split('.').next().unwrap_or(text) } else { text };
        let is_telling =
            |word: &&str| word.chars().count() >= SHORTEST_WORD && (is_number || word.contains(char::is_alphabetic));
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(is_telling).take(MOST_WORDS);
        let words: Vec<_> = words.map(str::to_lowercase).collect();
        if !words.is_empty() {
            self.0.push_front(Text { entry: Entry { field: field.into(), at: Instant::now() }, words, is_sent: false });
        }
    }

    pub fn cargo_of(&mut self, url: &str, body: &str) -> Cargo {
        let mut cargo = Cargo::default();
        if self.0.is_empty() {
            return cargo;
        }
        let unescaped = serde_json::from_str::<Value>(body).map(|json| json.to_string()).unwrap_or_default();
        let all = format!("{url} {body} {unescaped}");
        let readable = format!("{all} {}", percent_decode_str(&all).decode_utf8_lossy()).to_lowercase();
        for text in self.0.iter_mut().rev() {
            if text.words.iter().all(|word| readable.contains(word)) {
                cargo.has_news |= !std::mem::replace(&mut text.is_sent, true);
                cargo.carries.push(text.entry.clone());
            } else {
                cargo.lacks.push(text.entry.clone());
            }
        }
        cargo
    }
}

#[test]
fn text_is_found_in_each_usual_encoding() {
    let mut typed = Typed::default();
    typed.note("Title", "Crème  Brûlée, 12");
    typed.note("Due", "2027-03-01");
    let mut counts = |body| {
        let Cargo { carries, lacks, .. } = typed.cargo_of("http://a.test/", body);
        (carries.len(), lacks.len())
    };
    let bodies = [r#"{"a":"cr\u00e8me br\u00fbl\u00e9e"}"#, "a=Cr%C3%A8me+Br%C3%BBl%C3%A9e", "<b>CRÈME</b> Brûlée"];
    assert_eq!((bodies.map(&mut counts), counts("a=undefined")), ([(1, 0); 3], (0, 1)));
}
