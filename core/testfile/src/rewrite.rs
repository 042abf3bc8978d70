//! Writes heals back into a test file. Only the values that changed are touched.

use crate::{action::SavedAction, file::with_plain_line_ends, markdown};
use kit_util::{files, json};
use serde_json::{Value, json, value::RawValue};
use std::{collections::HashMap, fs, ops::Range, path::Path};

pub struct Rewrite {
    pub block: usize,
    pub action: usize,
    pub before: SavedAction,
    pub after: SavedAction,
}

fn fields(object: &RawValue) -> Option<HashMap<String, &RawValue>> {
    json::parse(object.get()).ok()
}

/// Laid out as the value that it replaces was: on one line, or indented as deep.
fn in_place_of(text: &str, span: &Range<usize>, value: &Value) -> String {
    let old = &text[span.clone()];
    if !old.contains('\n') {
        return value.to_string();
    }
    let indent_of = |line: &str| line[..line.len() - line.trim_start().len()].to_owned();
    let margin = indent_of(&text[text[..span.start].rfind('\n').map_or(0, |at| at + 1)..span.start]);
    let unit = indent_of(old.lines().nth(1).unwrap_or_default());
    let unit = unit.strip_prefix(&margin).filter(|unit| !unit.is_empty()).unwrap_or("  ");
    let lines = format!("{value:#}");
    let lines = lines.lines().map(|line| format!("{}{}", unit.repeat(indent_of(line).len() / 2), line.trim_start()));
    lines.collect::<Vec<_>>().join(&format!("{}{margin}", if old.contains("\r\n") { "\r\n" } else { "\n" }))
}

fn edits_for(text: &str, rewrites: &[Rewrite]) -> Option<Vec<(Range<usize>, String)>> {
    let blocks: Vec<&RawValue> = json::parse(markdown::split(text.trim_start_matches('\u{feff}')).ok()?.json).ok()?;
    let actions: Vec<_> =
        blocks.iter().map(|block| json::parse::<Vec<&RawValue>>(fields(block)?.get("actions")?.get()).ok()).collect();
    let mut edits = Vec::new();
    for Rewrite { block, action, before: then, after } in rewrites {
        let raw = *actions.get(*block)?.as_ref()?.get(*action)?;
        let now = json::parse::<SavedAction>(raw.get()).ok()?;
        let is_same_step =
            (&now.primitive, &now.fallbacks, &now.target) == (&then.primitive, &then.fallbacks, &then.target);
        let written =
            fields(raw).filter(|_| is_same_step && now.args["locator"]["by"] == then.args["locator"]["by"])?;
        let locator = fields(written.get("args")?)?.get("locator").copied();
        let [fallbacks, target] = ["fallbacks", "target"].map(|key| written.get(key).copied());
        for (old, value) in [
            (locator, after.args["locator"].clone()),
            (fallbacks, json!(after.fallbacks)),
            (target, json!(after.target)),
        ] {
            if let Some(old) = old.filter(|old| json::parse::<Value>(old.get()).ok().as_ref() != Some(&value)) {
                let start = old.get().as_ptr().addr() - text.as_ptr().addr();
                let span = start..start + old.get().len();
                edits.push((span.clone(), in_place_of(text, &span, &value)));
            }
        }
    }
    Some(edits)
}

pub fn rewrite(path: &Path, rewrites: &[Rewrite]) -> Result<(), String> {
    let original = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let mut edits = edits_for(&with_plain_line_ends(&original), rewrites).ok_or("it changed during the run")?;
    edits.sort_by_key(|(span, _)| span.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (span, replacement) in edits {
        text.extend([&original[copied..span.start], &replacement]);
        copied = span.end;
    }
    files::replace(path, (text + &original[copied..]).as_bytes()).map_err(|error| error.to_string())
}
