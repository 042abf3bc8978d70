//! Writes a test so that it reads well in a pull request: the steps in words, a line for each action, then the evidence.

use kit_util::{json, time::Timestamp};
use serde_json::{Value, json};

pub struct NewFile<'a> {
    pub name: &'a str,
    pub base_url: &'a str,
    pub instruction: &'a str,
    /// The header's other keys.
    pub settings: &'a [(&'a str, String)],
    pub words: &'a [String],
    pub actions: &'a [Value],
    pub evidence: &'a [Value],
}

impl NewFile<'_> {
    pub fn render(&self) -> String {
        let block = json!({ "block": 0, "block_type": "frontend", "run_type": "serial", "browser_window": 1, "actions": self.actions });
        let [name, base_url, instruction] = [self.name, self.base_url, self.instruction].map(quote);
        let settings: String = self.settings.iter().map(|(key, text)| format!("{key}: {}\n", quote(text))).collect();
        format!(
            "---\nname: {name}\nbase_url: {base_url}\ncreated_at: {}\nrecord_source: agentic_pause\n\
             instruction: {instruction}\n{settings}---\n\n# {}\n\n{}## Blocks\n\n```json\n{}\n```\n{}",
            Timestamp::now(),
            as_text(self.name),
            numbered(self.words),
            blocks(&[block]),
            evidence_section(self.evidence),
        )
    }
}

/// On one line, with nothing that markdown would act on.
pub fn as_text(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '`' | '*' | '[' | '<' | '&' | '~' => format!("\\{character}"),
        _ if character.is_control() || character.is_whitespace() => " ".into(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

/// With a blank line after it, if there is anything to list.
pub fn numbered(words: &[String]) -> String {
    let list: String = words.iter().zip(1..).map(|(words, number)| format!("{number}. {}\n", as_text(words))).collect();
    if list.is_empty() { list } else { list + "\n" }
}

/// JSON with one line for each of `items`.
pub fn listed(items: &[Value], indent: &str) -> String {
    let lines: Vec<_> = items.iter().map(|item| format!("\n{indent}  {item}")).collect();
    format!("[{}\n{indent}]", lines.join(","))
}

pub fn blocks(blocks: &[Value]) -> String {
    let block = |block: &Value| {
        let field = |(key, value): (&String, &Value)| match value.as_array().filter(|_| key == "actions") {
            Some(actions) => format!("\"actions\":{}", listed(actions, "  ")),
            None => format!("{}:{value}", json::to_string(key)),
        };
        format!("\n  {{{}}}", block.as_object().into_iter().flatten().map(field).collect::<Vec<_>>().join(","))
    };
    format!("[{}\n]", blocks.iter().map(block).collect::<Vec<_>>().join(","))
}

pub fn evidence_section(records: &[Value]) -> String {
    if records.is_empty() {
        return String::new();
    }
    format!("\n## Evidence\n\n```json\n{}\n```\n", listed(records, ""))
}

/// Quoted wherever a YAML reader would take it for something else.
fn quote(value: &str) -> String {
    let is_plain = value.starts_with(char::is_alphanumeric)
        && !value.ends_with(|c: char| c == ':' || c.is_whitespace())
        && !value.contains(|c: char| c.is_control() || c == '"')
        && !value.contains(": ")
        && !value.contains(" #");
    if is_plain { value.into() } else { json::to_string(&value) }
}
