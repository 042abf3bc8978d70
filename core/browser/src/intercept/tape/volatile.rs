//! What differs by itself between a recording and its playback: times, random ids and multipart boundaries.

use crate::identity::is_generated;
use regex::{Captures, Regex};
use std::{collections::HashMap, sync::LazyLock};

static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let times = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[0-9:.%A]+Z?)?|[0-9]{2}:[0-9]{2}(?::[0-9]{2})?|[0-9]+\.[0-9]{3,}";
    Regex::new(&format!(r"{times}|(?<id>[A-Za-z0-9_-]{{16,}}|[0-9a-f]{{7,}})")).expect("a fixed pattern")
});

/// A body without its volatile parts.
pub fn steady(body: &str) -> String {
    VOLATILE.replace_all(body, "*").into_owned()
}

pub fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

pub fn has_same_pattern(one: &str, other: &str) -> bool {
    let pattern = |url| without_query(url).split('/').map(|part| if is_generated(part) { "*" } else { part });
    one.split('/').nth(2) == other.split('/').nth(2) && pattern(one).eq(pattern(other))
}

/// For each id that the page made up in the recording, the one that it has made up in the playback.
#[derive(Default)]
pub struct Aliases(HashMap<String, String>);

impl Aliases {
    pub fn learn(&mut self, recorded: &str, resent: &str) {
        if recorded == resent || steady(recorded) != steady(resent) {
            return;
        }
        let parts = VOLATILE.captures_iter(recorded).zip(VOLATILE.captures_iter(resent));
        let ids = parts.filter_map(|(was, is)| Some((was.name("id")?.as_str(), is.name("id")?.as_str())));
        // A reply keeps its length, which its headers state.
        self.0.extend(
            ids.filter(|(was, is)| was != is && was.len() == is.len()).map(|(was, is)| (was.into(), is.into())),
        );
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, recorded: &str) -> String {
        VOLATILE.replace_all(recorded, |it: &Captures| self.0.get(&it[0]).map_or(&it[0], |id| id).to_owned()).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(id: &str, time: &str, book: u8) -> String {
        format!(r#"{{"id":"{id}","at":"{time}","book":{book}}}"#)
    }

    #[test]
    fn times_and_random_ids_are_not_content() {
        assert_eq!(
            steady(&body("a3f9c2e1b7d04e55", "2026-05-04T09:30:00.000Z", 7)),
            steady(&body("0b1d4c77e2aa9f10", "2026-05-04T09:31:12.345Z", 7))
        );
        assert_ne!(steady(&body("a", "b", 7)), steady(&body("a", "b", 8)));
    }

    #[test]
    fn an_id_is_followed_only_from_the_same_content() {
        let mut aliases = Aliases::default();
        aliases.learn(&body("a3f9c2e1", "09:30", 7), &body("0b1d4c77", "09:31", 7));
        aliases.learn(&body("11aa22bb", "09:30", 7), &body("33cc44dd", "09:31", 8));
        assert_eq!(aliases.apply("a3f9c2e1 11aa22bb 09:30"), "0b1d4c77 11aa22bb 09:30");
    }
}
