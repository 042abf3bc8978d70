//! Turns a page's elements into lines, leaving out the wrappers that say nothing.

use kit_browser::Sight;
use kit_util::text::clip;
use std::{fmt::Write, iter::Peekable, slice::Iter};

const TEXT_CHARS: usize = 240;
const VALUE_CHARS: usize = 600;
/// A row or an item that is no longer than this goes on one line.
const ROW_CHARS: usize = 500;
const MOST_OPTIONS: usize = 12;
/// Anything deeper is listed at this depth.
const DEEPEST: usize = 60;
/// Worth a line even with no name.
const REGIONS: [&str; 13] = [
    "alert",
    "alertdialog",
    "banner",
    "complementary",
    "contentinfo",
    "dialog",
    "iframe",
    "main",
    "menu",
    "navigation",
    "status",
    "table",
    "tooltip",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub text: String,
    /// All of its words, some of which `text` may have left out.
    pub words: String,
    /// Lines of one kind in a row are a list, which may be folded.
    pub kind: String,
    pub r#ref: Option<String>,
    pub children: Vec<Line>,
}

impl Line {
    pub fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// It and all below it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }
}

pub fn flatten(lines: &[Line]) -> Vec<&Line> {
    let mut all = Vec::new();
    lines.iter().for_each(|line| line.walk(&mut |it| all.push(it)));
    all
}

pub fn render(lines: &[Line]) -> String {
    fn write(lines: &[Line], depth: usize, text: &mut String) {
        for line in lines {
            let _ = writeln!(text, "{}{}", " ".repeat(depth), line.text);
            write(&line.children, depth + 1, text);
        }
    }
    let mut text = String::new();
    write(lines, 0, &mut text);
    text
}

/// An open dialog or menu comes first.
pub fn lines_of(sights: &[Sight]) -> Vec<Line> {
    let mut front = Vec::new();
    let rest = read_level(&mut sights.iter().peekable(), 0, 0, &mut front);
    front.reverse();
    [front, rest].concat()
}

fn read_level(sights: &mut Peekable<Iter<Sight>>, depth: usize, level: usize, front: &mut Vec<Line>) -> Vec<Line> {
    let mut lines = Vec::new();
    while let Some(sight) = sights.next_if(|it| it.depth >= depth) {
        let children = if level < DEEPEST { read_level(sights, sight.depth + 1, level + 1, front) } else { Vec::new() };
        let is_in_front = matches!(sight.role.as_str(), "dialog" | "alertdialog" | "menu") && !children.is_empty();
        // A field's label stands before it, and is its name too.
        lines.pop_if(|last: &mut Line| sight.is_control && last.kind == "text" && last.words == sight.name);
        if is_in_front { &mut *front } else { &mut lines }.extend(lines_for(sight, children));
    }
    lines
}

fn lines_for(sight: &Sight, mut children: Vec<Line>) -> Vec<Line> {
    let Sight { role, name, value, is_control, .. } = sight;
    // What its name or its value already says.
    children.retain(|child| !(matches!(&*child.kind, "text" | "img") && name.contains(&child.words)));
    if role == "heading" && matches!(&children[..], [only] if only.words == *name && only.children.is_empty()) {
        return children;
    }
    let is_select = role == "combobox" && children.len() > 1 && children.iter().all(|child| child.kind == "option");
    let mut line = Line {
        text: describe(sight),
        words: [name, value, &sight.hint].map(String::as_str).join(" ").trim().into(),
        kind: role.clone(),
        r#ref: sight.written_ref(),
        children,
    };
    if is_select {
        let options: Vec<_> = line.children.drain(..).map(|option| option.words).collect();
        let more = options.len().checked_sub(MOST_OPTIONS + 1).map(|more| format!(", and {} more", more + 1));
        let shown = options[..options.len().min(MOST_OPTIONS)].join(", ");
        let _ = write!(line.text, " options: {shown}{}", more.unwrap_or_default());
        let _ = write!(line.words, " {}", options.join(" "));
    }
    let is_region = REGIONS.contains(&role.as_str()) && !line.children.is_empty();
    match role.as_str() {
        _ if *is_control || !name.is_empty() || is_region => vec![line],
        "row" | "listitem" | "article" => on_one_line(line),
        _ => line.children,
    }
}

fn on_one_line(mut row: Line) -> Vec<Line> {
    let is_flat = row.children.iter().all(|child| child.children.is_empty());
    let texts: Vec<_> = row.children.iter().map(|child| child.text.as_str()).collect();
    if texts.is_empty() {
        return Vec::new();
    }
    if is_flat && texts.iter().map(|text| text.len()).sum::<usize>() <= ROW_CHARS {
        row.text = texts.join(" | ");
        row.words = row.children.iter().map(|child| child.words.as_str()).collect::<Vec<_>>().join(" ");
        row.r#ref = row.children.drain(..).find_map(|child| child.r#ref);
    }
    vec![row]
}

fn describe(sight: &Sight) -> String {
    let Sight { role, name, value, hint, states, .. } = sight;
    let mut text = if role == "text" { return clip(name, TEXT_CHARS).into() } else { role.clone() };
    // As it is, with no escapes, so that it can be copied into a locator.
    if !name.is_empty() {
        let _ = write!(text, " \"{}\"", clip(name, TEXT_CHARS));
    }
    if !hint.is_empty() {
        let _ = write!(text, " ({hint})");
    }
    if !value.is_empty() {
        let _ = write!(text, " = {:?}", clip(&value.replace('\u{a0}', " "), VALUE_CHARS));
    }
    text.extend(states.iter().map(|state| format!(" [{state}]")));
    text.extend(sight.written_ref().filter(|_| sight.is_control).map(|it| format!(" [ref={it}]")));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sight(depth: usize, role: &str, name: &str) -> Sight {
        let is_control = role == "button";
        Sight {
            depth,
            role: role.into(),
            name: name.into(),
            is_control,
            r#ref: is_control.then_some(7),
            ..Sight::default()
        }
    }

    #[test]
    fn a_row_is_one_line_and_a_dialog_comes_first() {
        let page = [
            sight(0, "list", ""),
            sight(1, "listitem", ""),
            sight(2, "text", "Tea"),
            sight(2, "button", "Drop"),
            sight(3, "text", "Drop"),
            sight(0, "dialog", "Sure?"),
            sight(1, "text", "It will be gone"),
        ];
        assert_eq!(render(&lines_of(&page)), "dialog \"Sure?\"\n It will be gone\nTea | button \"Drop\" [ref=e7]\n");
    }
}
