//! The wrapper around the blocks: a header, prose and fences.

use crate::flaw::Flaw;
use std::{collections::HashMap, ops::Range};

pub struct Sections<'a> {
    pub header: HashMap<String, (String, usize)>,
    /// Where the line `## Blocks` starts.
    pub blocks_heading: usize,
    pub blocks: Fence<'a>,
    pub evidence: Option<Fence<'a>>,
}

pub struct Fence<'a> {
    pub json: &'a str,
    pub line: usize,
    /// Of `json`, in the whole text.
    pub span: Range<usize>,
    /// Where the line after the closing fence starts.
    pub end: usize,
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

    fn is_heading(&self, wanted: &str) -> bool {
        self.text.strip_prefix("##").is_some_and(|title| title.trim().eq_ignore_ascii_case(wanted))
    }
}

pub fn split(text: &str) -> Result<Sections<'_>, Flaw> {
    let mut lines = lines(text).filter(|line| !line.text.is_empty());
    let header = read_header(&mut lines)?;
    let (heading, blocks) = section(text, &mut lines, "blocks");
    let heading = heading.ok_or_else(|| Flaw::at(text.lines().count(), "the file ends with no `## Blocks` heading"))?;
    let blocks = blocks.ok_or_else(|| Flaw::at(heading.number, "no ```json fence follows `## Blocks`"))?;
    Ok(Sections { header, blocks_heading: heading.start, blocks, evidence: section(text, &mut lines, "evidence").1 })
}

/// The next heading with this title, and the first `json` fence after it.
fn section<'a>(
    text: &'a str,
    lines: &mut impl Iterator<Item = Line<'a>>,
    title: &str,
) -> (Option<Line<'a>>, Option<Fence<'a>>) {
    let mut heading = None;
    while let Some(line) = lines.next() {
        if line.is_heading(title) {
            heading = Some(line);
        } else if let Some((run, language)) = line.opens_fence() {
            let closing =
                lines.find(|line| line.closes_fence(run)).map_or(text.len()..text.len(), |it| it.start..it.end);
            if heading.is_some() && language.eq_ignore_ascii_case("json") {
                let json = text[line.end..closing.start].trim_end();
                let number = line.number + usize::from(text[..line.end].ends_with('\n'));
                return (
                    heading,
                    Some(Fence { json, line: number, span: line.end..line.end + json.len(), end: closing.end }),
                );
            }
        }
    }
    (heading, None)
}

pub fn looks_like_test(text: &str) -> bool {
    let mut lines = lines(text).filter(|line| !line.text.is_empty());
    let is_ours = |line: Line| line.is_heading("blocks") || line.text.starts_with("record_source:");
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
