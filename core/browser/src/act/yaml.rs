//! Writes an accessibility outline as YAML, in the style of Playwright's aria snapshots.

use crate::script::OutlineNode;
use kit_util::json;
use std::{borrow::Cow, fmt::Write};

/// Longer names are left out: they are whole rows or articles, whose content follows anyway.
const LONGEST_NAME: usize = 900;

impl OutlineNode {
    pub fn depth(&self) -> usize {
        let (Self::Text { depth, .. } | Self::Frame { depth, .. } | Self::Element { depth, .. }) = self;
        *depth
    }

    pub fn nested(mut self, levels: usize) -> Self {
        let (Self::Text { depth, .. } | Self::Frame { depth, .. } | Self::Element { depth, .. }) = &mut self;
        *depth += levels;
        self
    }
}

pub fn render(nodes: &[OutlineNode]) -> String {
    let mut lines = Vec::new();
    let mut rest = nodes;
    while let [node, after @ ..] = rest {
        rest = after;
        let indent = "  ".repeat(node.depth());
        let is_child = |index: usize| after.get(index).is_some_and(|other| other.depth() > node.depth());
        let (key, properties) = match node {
            OutlineNode::Text { text, .. } => {
                lines.push(format!("{indent}- text: {}", value(text)));
                continue;
            }
            OutlineNode::Frame { .. } => ("iframe".to_owned(), &[][..]),
            OutlineNode::Element { role, name, states, properties, .. } => (key(role, name, states), &properties[..]),
        };
        match after {
            _ if properties.is_empty() && !is_child(0) => lines.push(format!("{indent}- {key}")),
            [OutlineNode::Text { text, .. }, later @ ..] if properties.is_empty() && !is_child(1) => {
                lines.push(format!("{indent}- {key}: {}", value(text)));
                rest = later;
            }
            _ => {
                lines.push(format!("{indent}- {key}:"));
                lines.extend(properties.iter().map(|(name, text)| format!("{indent}  - /{name}: {}", value(text))));
            }
        }
    }
    lines.join("\n")
}

fn key(role: &str, name: &str, states: &[String]) -> String {
    let mut key = role.to_owned();
    if !name.is_empty() && name.encode_utf16().count() <= LONGEST_NAME {
        key = format!("{role} {}", json::to_string(&name));
    }
    for state in states {
        let _ = write!(key, " [{state}]");
    }
    if needs_quotes(&key) { format!("'{}'", key.replace('\'', "''")) } else { key }
}

fn value(text: &str) -> Cow<'_, str> {
    if needs_quotes(text) { json::to_string(&text).into() } else { text.into() }
}

fn needs_quotes(text: &str) -> bool {
    const KEYWORDS: [&str; 10] = ["~", "y", "n", "yes", "no", "true", "false", "on", "off", "null"];
    text.is_empty()
        || text.trim() != text
        || text.starts_with(['-', '&', '*', '[', ']', ',', '?', '!', '>', '|', '@', '"', '\'', '#', '%'])
        || text.ends_with(':')
        || text.contains(|c: char| c.is_control() || "{}`".contains(c))
        || text.contains(": ")
        || text.contains(" #")
        || KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text))
        || is_number(text)
}

/// To YAML or to JavaScript.
fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('+').unwrap_or(text);
    let has_radix = |(prefix, radix): (&str, u32)| {
        text.split_at_checked(2).is_some_and(|(start, digits)| {
            start.eq_ignore_ascii_case(prefix) && !digits.is_empty() && digits.chars().all(|it| it.is_digit(radix))
        })
    };
    (text.parse::<f64>().is_ok() && text.contains(|c: char| c.is_ascii_digit()))
        || unsigned == "Infinity"
        || [".inf", ".nan"].iter().any(|word| word.eq_ignore_ascii_case(unsigned))
        || [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().any(has_radix)
}
