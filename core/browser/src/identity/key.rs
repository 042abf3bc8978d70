//! The key of a row: the text that sets it apart from its siblings, without times and counts that move.

use super::words::{is_number, overlap, steady_words};

/// Longer pieces are prose, which gets edited.
const LONGEST_NAME: usize = 5;
const MOST_WORDS: usize = 12;

/// A cell is cut at separators, since "Ann" in a table may be "Name: Ann · admin" on a card.
fn pieces(row: &[String]) -> Vec<String> {
    let parts = row.iter().flat_map(|text| text.split(['·', '•', '|', '–', '—']).flat_map(|it| it.split(": ")));
    let steady = parts.map(|part| steady_words(part).into_iter().take(MOST_WORDS).collect::<Vec<_>>().join(" "));
    steady.filter(|piece| !piece.is_empty()).collect()
}

fn with_any_numbers(piece: &str) -> String {
    piece.split(' ').map(|word| if is_number(word) { "#" } else { word }).collect::<Vec<_>>().join(" ")
}

pub struct Key {
    /// Empty if nothing sets the row apart, or if the element's own caption does.
    pub pieces: Vec<String>,
    /// Whether no other row has them all. If one does, they still rule out the rest.
    pub is_full: bool,
}

/// Text that the test itself `typed` is the surest.
pub fn choose(row: &[String], other_rows: &[Vec<String>], captions: &[String], typed: &[String]) -> Key {
    let (mut own, captions, typed) = (pieces(row), pieces(captions), pieces(typed));
    let mut others: Vec<_> = other_rows.iter().map(|row| pieces(row)).collect();
    let is_unique = |piece: &String| others.iter().all(|other| !other.contains(piece));
    own.sort_by_key(|piece| (!is_unique(piece), !typed.contains(piece), !piece.contains(char::is_alphabetic)));
    let full = |pieces| Key { pieces, is_full: true };
    let mut key = Vec::new();
    for piece in own {
        if key.is_empty() && captions.contains(&piece) && others.iter().all(|it| !it.contains(&piece)) {
            return full(Vec::new());
        }
        if other_rows.is_empty() {
            // The number of a lone row is most often that of a record which the test has just made.
            return full(piece.contains(char::is_alphabetic).then(|| with_any_numbers(&piece)).into_iter().collect());
        }
        let before = others.len();
        others.retain(|other| other.contains(&piece));
        if others.len() < before {
            key.push(piece);
        }
        if others.is_empty() {
            return full(key);
        }
    }
    key.retain(|piece| !captions.contains(piece));
    Key { pieces: key, is_full: false }
}

pub fn is_in(key: &[String], row: &[String]) -> bool {
    let found = pieces(row);
    key.iter().all(|wanted| found.iter().any(|piece| is_same_piece(wanted, piece)))
}

fn is_same_piece(wanted: &str, piece: &str) -> bool {
    let split = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
    let (wanted, found) = (split(wanted), split(piece));
    let fits = |(one, other): (&String, &String)| one == other || one == "#" && is_number(other);
    let has_same_numbers = wanted.iter().filter(|word| is_number(word)).all(|number| found.contains(number));
    wanted.len() == found.len() && wanted.iter().zip(&found).all(fits)
        || wanted.len() > LONGEST_NAME && has_same_numbers && overlap(&wanted, &found) >= 0.9
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(texts: &[&str]) -> Vec<String> {
        texts.iter().map(ToString::to_string).collect()
    }

    fn key_of(own: &[String], others: &[Vec<String>], caption: &str, typed: &[String]) -> Vec<String> {
        choose(own, others, &row(&[caption]), typed).pieces
    }

    #[test]
    fn a_key_that_one_other_row_has_still_rules_out_the_rest() {
        let key = choose(&row(&["Ann"]), &[row(&["Bob"]), row(&["Ann", "Oslo"])], &[], &[]);
        assert_eq!((key.pieces, key.is_full), (row(&["ann"]), false));
    }

    #[test]
    fn the_key_is_the_first_name_that_no_other_row_has() {
        let key = key_of(&row(&["7", "Admin", "Ann", "3 minutes ago"]), &[row(&["8", "Admin", "Bob"])], "Delete", &[]);
        assert_eq!(key, ["ann"]);
        assert!(is_in(&key, &row(&["Name: Ann · 2 days ago"])) && !is_in(&key, &row(&["Ann Lee"])));
    }

    #[test]
    fn a_number_counts_among_siblings_but_not_alone() {
        assert_eq!(key_of(&row(&["Order 41"]), &[row(&["Order 42"])], "Open", &[]), ["order 41"]);
        assert!(is_in(&key_of(&row(&["Order 41"]), &[], "Open", &[]), &row(&["Order 57"])));
    }

    #[test]
    fn typed_text_is_preferred_and_two_pieces_may_be_needed() {
        assert_eq!(key_of(&row(&["Order 41", "Tea"]), &[row(&["Order 40", "Rice"])], "", &row(&["Tea"])), ["tea"]);
        let others = [row(&["Ann", "Oslo"]), row(&["Bob", "Rome"])];
        assert_eq!(key_of(&row(&["Ann", "Rome"]), &others, "", &[]), ["ann", "rome"]);
    }
}
