//! A runner's agents as MCP tools.

use super::server::ToolSet;
use crate::{AgentError, Caller, InvokeOptions, content::Part, model::ToolSpec, records::StoredAgent};
use async_trait::async_trait;
use kit_util::json;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "MCPServerOptions")]
pub struct ServeOptions {
    /// Default: `agent-runner`.
    name: Option<String>,
    version: Option<String>,
    /// Only these are listed, and only these can be called.
    agent_ids: Option<Vec<String>>,
}

pub struct AgentTools {
    pub caller: Caller,
    pub options: ServeOptions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    input: String,
    session_id: Option<String>,
}

impl AgentTools {
    fn serves(&self, agent_id: &str) -> bool {
        self.options.agent_ids.as_ref().is_none_or(|ids| ids.iter().any(|id| id == agent_id))
    }
}

#[async_trait]
impl ToolSet for AgentTools {
    fn identity(&self) -> (String, String, Option<String>) {
        let ServeOptions { name, version, .. } = &self.options;
        (
            name.as_deref().unwrap_or("agent-runner").into(),
            version.as_deref().unwrap_or(env!("CARGO_PKG_VERSION")).into(),
            None,
        )
    }

    async fn list(&self) -> Result<Vec<ToolSpec>, String> {
        let properties = json!({
            "input": { "type": "string", "description": "The message for the agent" },
            "sessionId": { "type": "string", "description": "Continues the conversation with this id" },
        });
        let spec = |agent: &StoredAgent| ToolSpec {
            name: format!("invoke_{}", agent.id),
            description: ["name", "description"].iter().filter_map(|it| agent.text(it)).collect::<Vec<_>>().join(": "),
            parameters: json!({ "type": "object", "properties": properties, "required": ["input"] }),
        };
        let agents = self.caller.definitions().await.map_err(|error| error.to_string())?;
        Ok(agents.iter().filter(|agent| self.serves(&agent.id)).map(spec).collect())
    }

    async fn call(&self, name: &str, arguments: Value, cancel: CancellationToken) -> Result<Vec<Part>, String> {
        let agent_id = name.strip_prefix("invoke_").filter(|id| self.serves(id));
        let agent_id =
            agent_id.ok_or_else(|| AgentError::ToolNotFound { tool_name: name.into(), cause: None }.to_string())?;
        let Arguments { input, session_id } = json::decode(arguments)?;
        if let Some(id) = session_id.as_ref().filter(|_| self.options.agent_ids.is_some()) {
            let owner = self.caller.stores.sessions.session_owner(id).await.map_err(|error| error.to_string())?;
            if owner.is_some_and(|owner| !self.serves(&owner)) {
                return Err(format!("The session {id:?} belongs to an agent that is not served here"));
            }
        }
        let options = InvokeOptions { session_id, is_nested: true, ..InvokeOptions::default() };
        let outcome = Caller { cancel, ..self.caller.clone() }.invoke(agent_id, &input, options).await;
        outcome.map(|result| vec![Part::Text(result.output)]).map_err(|error| error.to_string())
    }
}
