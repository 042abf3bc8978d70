//! The wrapper around the blocks: a header, prose and a fence.

use crate::{action::SavedAction, flaw::Flaw};
use kit_util::{json, time::Timestamp};
use std::collections::HashMap;

pub struct Sections<'a> {
    pub header: HashMap<String, (String, usize)>,
    pub json: &'a str,
    pub json_line: usize,
}

struct Line<'a> {
    number: usize,
    /// Without the white space around it.
    text: &'a str,
    start: usize,
    end: usize,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut end = 0;
    text.split_inclusive('\n').zip(1..).map(move |(line, number)| {
        end += line.len();
        Line { number, text: line.trim(), start: end - line.len(), end }
    })
}

impl<'a> Line<'a> {
    /// The run of backticks or tildes, and the word after it.
    fn opens_fence(&self) -> Option<(&'a str, &'a str)> {
        let mark = self.text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let (run, info) = self.text.split_at(self.text.len() - self.text.trim_start_matches(mark).len());
        (run.len() >= 3 && !info.contains('`')).then(|| (run, info.split_whitespace().next().unwrap_or_default()))
    }

    fn closes_fence(&self, opening: &str) -> bool {
        self.opens_fence().is_some_and(|(run, info)| run.starts_with(opening) && info.is_empty())
    }

    fn is_blocks_heading(&self) -> bool {
        self.text.strip_prefix("##").is_some_and(|title| title.trim().eq_ignore_ascii_case("blocks"))
    }
}

pub fn split(text: &str) -> Result<Sections<'_>, Flaw> {
    let mut lines = lines(text).filter(|line| !line.text.is_empty());
    let header = read_header(&mut lines)?;
    let mut heading = None;
    while let Some(line) = lines.next() {
        if line.is_blocks_heading() {
            heading = Some(line.number);
        } else if let Some((run, language)) = line.opens_fence() {
            let end = lines.find(|line| line.closes_fence(run)).map_or(text.len(), |closing| closing.start);
            if heading.is_some() && language.eq_ignore_ascii_case("json") {
                let json_line = line.number + usize::from(text[..line.end].ends_with('\n'));
                return Ok(Sections { header, json: text[line.end..end].trim_end(), json_line });
            }
        }
    }
    Err(match heading {
        Some(line) => Flaw::at(line, "no ```json fence follows `## Blocks`"),
        None => Flaw::at(text.lines().count(), "the file ends with no `## Blocks` heading"),
    })
}

pub fn looks_like_test(text: &str) -> bool {
    let mut lines = lines(text).filter(|line| !line.text.is_empty());
    let is_ours = |line: Line| line.is_blocks_heading() || line.text.starts_with("record_source:");
    lines.next().is_some_and(|line| line.text == "---") && lines.any(is_ours)
}

fn read_header<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Result<HashMap<String, (String, usize)>, Flaw> {
    let opening = lines.next().filter(|line| line.text == "---");
    let opening =
        opening.ok_or_else(|| Flaw::at(1, "a test file starts with a `---` header that gives its `base_url`"))?;
    let mut header = HashMap::new();
    for line in lines {
        if line.text == "---" {
            return Ok(header);
        }
        if let Some((key, value)) = line.text.split_once(':') {
            let key = unquote(key.trim());
            if header.insert(key.clone(), (unquote(value.trim()), line.number)).is_some() && key == "base_url" {
                return Err(Flaw::at(line.number, "`base_url` is given twice"));
            }
        }
    }
    Err(Flaw::at(opening.number, "the header has no closing `---`"))
}

fn unquote(value: &str) -> String {
    let between = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (between('"'), between('\'')) {
        (Some(inner), _) => serde_json::from_str(value).unwrap_or_else(|_| inner.into()),
        (_, Some(inner)) => inner.replace("''", "'"),
        _ => value.into(),
    }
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

pub fn render(
    name: &str,
    base_url: &str,
    instruction: &str,
    emulated: &[(&str, String)],
    actions: &[&SavedAction],
) -> String {
    let blocks = serde_json::json!([
        {"block": 0, "block_type": "frontend", "run_type": "serial", "browser_window": 1, "actions": actions}
    ]);
    let [quoted_name, base_url, instruction] = [name, base_url, instruction].map(quote);
    let emulated: String = emulated.iter().map(|(key, text)| format!("{key}: {}\n", quote(text))).collect();
    format!(
        "---\nname: {quoted_name}\nbase_url: {base_url}\ncreated_at: {}\nrecord_source: agentic_pause\n\
         instruction: {instruction}\n{emulated}---\n\n# {name}\n\n## Blocks\n\n```json\n{blocks:#}\n```\n",
        Timestamp::now(),
    )
}
