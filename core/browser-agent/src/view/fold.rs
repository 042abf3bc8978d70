//! Fits lines into a budget, by folding long lists.

use super::lines::{Line, flatten, render};

const BUDGET_CHARS: usize = 6000;
/// How many of a list's entries are shown, at each try to fit.
const KEPT_ENTRIES: [usize; 3] = [15, 8, 4];
/// Folding fewer would save nothing.
const LEAST_FOLDED: usize = 4;

pub fn fitted(lines: &[Line]) -> String {
    let mut text = String::new();
    for kept in KEPT_ENTRIES {
        text = render(&folded(lines, kept));
        if text.len() <= BUDGET_CHARS {
            return text;
        }
    }
    let end = text[..text.floor_char_boundary(BUDGET_CHARS)].rfind('\n').map_or(0, |at| at + 1);
    format!("{}… {} more lines; use `find`\n", &text[..end], text[end..].lines().count())
}

fn folded(lines: &[Line], kept: usize) -> Vec<Line> {
    let mut shown = Vec::new();
    for list in lines.chunk_by(|one, next| one.kind == next.kind) {
        let (head, tail) = list.split_at(if list.len() >= kept + LEAST_FOLDED { kept } else { list.len() });
        for Line { text, children, .. } in head {
            shown.push(Line { children: folded(children, kept), ..Line::plain(text.clone()) });
        }
        if !tail.is_empty() {
            shown.push(Line::plain(format!("… {} more like these; use `find`", flatten(tail).len())));
        }
    }
    shown
}

#[test]
fn a_long_list_does_not_hide_what_follows_it() {
    let line = |kind: &str, text: String| Line { kind: kind.into(), ..Line::plain(text) };
    let mut lines: Vec<_> = (0..5000).map(|number| line("row", format!("Row {number}"))).collect();
    lines.push(line("button", "Next".into()));
    assert!(fitted(&lines).ends_with("Row 14\n… 4985 more like these; use `find`\nNext\n"));
}
