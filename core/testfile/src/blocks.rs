//! The JSON of a test file. Each block and action is read by itself, so that a flaw has a line.

use crate::{action::StoredAction, flaw::Flaw};
use kit_util::{json, text::nearest};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Map, Value, value::RawValue};
use std::collections::BTreeMap;
use ts_rs::TS;

const MAX_ACTION_VALUES: usize = 100_000;
const MAX_BLOCKS: usize = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BlockType {
    #[default]
    Frontend,
    Backend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BlockMode {
    #[default]
    Scripted,
    Agentic,
}

#[derive(Debug)]
pub struct Block {
    pub kind: BlockType,
    pub mode: BlockMode,
    pub window: u32,
    pub is_parallel: bool,
    pub is_critical: bool,
    /// Whether it runs after a failure too.
    pub always_runs: bool,
    pub account: Option<Account>,
    pub entry_url: Option<String>,
    /// Each with its line.
    pub entries: Vec<(usize, Entry)>,
}

/// Which test account a block asks for.
#[derive(Debug)]
pub struct Account {
    pub role: Option<String>,
    pub properties: Option<Map<String, Value>>,
    pub profile_name: Option<String>,
    pub profile_id: Option<String>,
}

#[derive(Debug)]
pub enum Entry {
    Saved(StoredAction),
    Component(Box<Component>),
    Pause { brief: String, expected_outcome: Option<String> },
}

impl Entry {
    pub fn saved(&self) -> Option<&StoredAction> {
        if let Self::Saved(stored) = self { Some(stored) } else { None }
    }
}

/// An action that a server expands or runs.
#[derive(Debug)]
pub struct Component {
    pub component: String,
    pub method: String,
    pub params: Map<String, Value>,
}

impl Component {
    pub fn is_query(&self) -> bool {
        self.component == "backend" && matches!(&*self.method, "sql" | "query")
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a block")]
struct WrittenBlock<'a> {
    block_type: Option<BlockType>,
    block_mode: Option<BlockMode>,
    run_type: Option<RunType>,
    browser_window: Option<u32>,
    critical: Option<bool>,
    always: Option<bool>,
    agentic_brief: Option<String>,
    expected_outcome: Option<String>,
    role: Option<String>,
    properties: Option<Map<String, Value>>,
    profile_name: Option<String>,
    profile_id: Option<String>,
    entry_url: Option<String>,
    #[serde(borrow)]
    actions: Option<Vec<&'a RawValue>>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum RunType {
    Serial,
    Parallel,
}

/// Counts lines as the reader moves forward through the JSON.
pub(crate) struct Lines<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, first_line: usize) -> Self {
        Self { rest: text, line: first_line }
    }

    pub fn advance_to(&mut self, piece: &RawValue) -> usize {
        let (passed, rest) = self.rest.split_at(piece.get().as_ptr().addr() - self.rest.as_ptr().addr());
        self.line += passed.matches('\n').count();
        self.rest = rest;
        self.line
    }
}

pub fn parse(text: &str, first_line: usize) -> Result<Vec<Block>, Flaw> {
    let pieces: Vec<&RawValue> = json::parse(text).map_err(|error| Flaw::at(first_line + error.line - 1, error))?;
    if pieces.is_empty() {
        return Err(Flaw::at(first_line, "there are no blocks"));
    }
    if pieces.len() > MAX_BLOCKS {
        return Err(Flaw::at(first_line, format!("there are more than {MAX_BLOCKS} blocks")));
    }
    let mut lines = Lines::new(text, first_line);
    pieces.into_iter().map(|piece| read_block(piece, &mut lines)).collect()
}

fn read_block(piece: &RawValue, lines: &mut Lines) -> Result<Block, Flaw> {
    let line = lines.advance_to(piece);
    let block: WrittenBlock = json::parse(piece.get()).map_err(|error| Flaw::at(line + error.line - 1, error))?;
    refuse_misspelt_keys(piece).map_err(|problem| Flaw::at(line, problem))?;
    let (kind, mode) = (block.block_type.unwrap_or_default(), block.block_mode.unwrap_or_default());
    let entries = match (mode, kind, block.actions) {
        (BlockMode::Agentic, ..) => {
            let brief = block.agentic_brief.or(block.expected_outcome.clone()).unwrap_or_default();
            vec![(line, Entry::Pause { brief, expected_outcome: block.expected_outcome })]
        }
        (_, BlockType::Backend, None) => Vec::new(),
        (_, _, None) => return Err(Flaw::at(line, "the block has no `actions`")),
        (_, _, Some(actions)) => {
            let read = |piece| {
                let line = lines.advance_to(piece);
                read_entry(piece).map(|entry| (line, entry)).map_err(|problem| Flaw::at(line, problem))
            };
            actions.into_iter().map(read).collect::<Result<_, _>>()?
        }
    };
    let [role, profile_name, profile_id] =
        [block.role, block.profile_name, block.profile_id].map(|it| it.filter(|text| !text.is_empty()));
    let has_account = kind == BlockType::Frontend && (role.is_some() || profile_id.is_some());
    Ok(Block {
        account: has_account.then_some(Account { role, properties: block.properties, profile_name, profile_id }),
        entry_url: block.entry_url,
        is_parallel: block.run_type == Some(RunType::Parallel),
        kind,
        mode,
        window: block.browser_window.unwrap_or(1),
        is_critical: block.critical.unwrap_or(true),
        always_runs: block.always == Some(true),
        entries,
    })
}

/// Other unknown keys are a user's own notes.
fn refuse_misspelt_keys(block: &RawValue) -> Result<(), String> {
    let given: BTreeMap<String, IgnoredAny> = serde_json::from_str(block.get()).unwrap_or_default();
    let absent = ["always", "critical", "browser_window", "run_type"].into_iter().filter(|it| !given.contains_key(*it));
    let mistake = given.keys().find_map(|key| Some((key, nearest(key, absent.clone())?)));
    mistake.map_or(Ok(()), |(key, meant)| Err(format!("a block has no `{key}`; did you mean `{meant}`?")))
}

fn read_entry(piece: &RawValue) -> Result<Entry, String> {
    if json::census(piece.get()).is_ok_and(|census| census.values > MAX_ACTION_VALUES) {
        return Err(format!("an action may hold {MAX_ACTION_VALUES} values"));
    }
    let action: Value = json::parse(piece.get()).map_err(|error| error.problem)?;
    let text = |key| action.get(key).and_then(Value::as_str).map(String::from);
    if action.get("primitive").is_some() {
        StoredAction::check(piece, action).map(Entry::Saved)
    } else if let Some(component) = text("component") {
        let (method, params) = (text("method").unwrap_or("default".into()), action["params"].as_object().cloned());
        Ok(Entry::Component(Component { component, method, params: params.unwrap_or_default() }.into()))
    } else if text("action").is_some() || text("type").as_deref() == Some("agentic") {
        let brief = ["action", "agentic_brief", "brief", "description"].into_iter().find_map(text).unwrap_or_default();
        Ok(Entry::Pause { brief, expected_outcome: text("expected") })
    } else {
        Err("an action needs a `primitive`, or prose in `action`".into())
    }
}
