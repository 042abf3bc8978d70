//! Tools of all three kinds: users' functions, MCP servers' tools, and other agents.

mod execute;
mod resolve;

pub(crate) use execute::refusal;

use crate::{AgentError, Result, content::Part, mcp::RemoteTool, model::ToolSpec};
use async_trait::async_trait;
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use std::sync::Arc;
use ts_rs::TS;

pub(crate) enum Kind {
    Inline,
    Mcp(Arc<RemoteTool>),
    Agent(String),
}

pub(crate) struct Tool {
    pub spec: ToolSpec,
    pub kind: Kind,
    /// The MCP server that it comes from.
    pub server: Option<String>,
}

/// A tool as one agent has it.
#[derive(Clone)]
pub(crate) struct Grant {
    pub tool: Arc<Tool>,
    pub approval: Approval,
}

/// Which of a tool's calls need it, the strictest last.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Approval {
    #[default]
    Never,
    /// The tool's own function tells.
    ByInput,
    Always,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct InlineTool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    #[ts(type = "Record<string, unknown>")]
    pub input_schema: Value,
    pub approval: Approval,
    /// Set where the user's function stands for a tool of this MCP server.
    pub server: Option<String>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolInfo {
    name: String,
    description: String,
    /// `inline`, or `mcp:<server>`.
    source: String,
    #[ts(type = "Record<string, unknown>")]
    input_schema: Value,
}

/// One call of a tool, and the invocation that it is for.
#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ToolUse<'a> {
    pub id: &'a str,
    pub name: &'a str,
    #[ts(type = "unknown")]
    pub input: &'a Value,
    pub agent_id: &'a str,
    pub invocation_id: &'a str,
    pub session_id: Option<&'a str>,
    pub context_ids: Option<&'a [String]>,
    pub depth: u32,
    /// Its place among the tool calls of the invocation that the caller started, if it is one of those.
    pub position: Option<usize>,
    pub span: Option<u32>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ToolOutcome {
    /// JSON text.
    Output(String),
    /// Why the output has no JSON form.
    Unserialisable(String),
    /// Items of MCP content, from a tool that shows the model a picture.
    Content(Vec<Value>),
    /// From a tool that is part of the engine.
    #[serde(skip)]
    Parts(Vec<Part>),
    /// What the tool's schema found wrong with the arguments.
    Invalid(Vec<String>),
}

/// An output, for the validator that the caller holds.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OutputCheck<'a> {
    pub agent_id: &'a str,
    #[ts(type = "unknown")]
    pub value: &'a Value,
    /// Of an agent that is another's tool.
    pub is_nested: bool,
}

#[async_trait]
pub trait ToolHost: Send + Sync {
    async fn run(&self, call: &ToolUse<'_>) -> Result<ToolOutcome>;

    /// Asked of a tool whose approval goes by its input.
    async fn needs_approval(&self, _call: &ToolUse<'_>) -> Result<bool> {
        Ok(true)
    }

    /// None if there is nobody to ask.
    async fn approve(&self, call: &ToolUse<'_>) -> Result<Option<bool>>;

    /// What the caller's own validator finds wrong.
    async fn check_output(&self, check: &OutputCheck<'_>) -> Result<Vec<String>> {
        Err(AgentError::invalid(format!("No validator is held for agent \"{}\"", check.agent_id)))
    }
}

/// The registered tools, then those that invocations have resolved.
#[derive(Default)]
pub struct Registry(Mutex<IndexMap<String, Grant>>);

impl Registry {
    pub fn register(&self, tool: InlineTool) -> Result<()> {
        let InlineTool { name, description, input_schema, approval, server } = tool;
        let mut tools = self.0.lock();
        if tools.contains_key(&name) {
            return Err(AgentError::invalid(format!("Tool \"{name}\" is already registered")));
        }
        let spec = ToolSpec { name: name.clone(), description, parameters: input_schema };
        tools.insert(name, Grant { tool: Tool { spec, kind: Kind::Inline, server }.into(), approval });
        Ok(())
    }

    fn get(&self, name: &str) -> Option<Grant> {
        self.0.lock().get(name).cloned()
    }

    /// Never replaces a user's own tool.
    fn note(&self, grant: &Grant) {
        let mut tools = self.0.lock();
        if tools.get(&grant.tool.spec.name).is_none_or(|known| !matches!(known.tool.kind, Kind::Inline)) {
            tools.insert(grant.tool.spec.name.clone(), grant.clone());
        }
    }

    pub fn note_remote(&self, tools: Vec<Arc<RemoteTool>>) {
        self.0.lock().retain(|_, known| !matches!(&known.tool.kind, Kind::Mcp(it) if it.is_withdrawn()));
        for tool in tools.into_iter().map(Tool::of_remote) {
            let approval = self.get(&tool.spec.name).map(|known| known.approval).unwrap_or_default();
            self.note(&Grant { tool: tool.into(), approval });
        }
    }

    pub fn list(&self) -> Vec<ToolInfo> {
        let info = |Grant { tool, .. }: &Grant| ToolInfo {
            name: tool.spec.name.clone(),
            description: tool.spec.description.clone(),
            source: tool.server.as_ref().map_or_else(|| "inline".into(), |server| format!("mcp:{server}")),
            input_schema: tool.spec.parameters.clone(),
        };
        self.0.lock().values().map(info).collect()
    }
}
