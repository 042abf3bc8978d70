//! Turns an agent's references into the tools that it may call.

use super::{Approval, Grant, Kind, Tool};
use crate::{
    AgentError, Caller, Result,
    definition::{Agent, ToolReference, ToolSource},
    mcp::RemoteTool,
    model::ToolSpec,
};
use futures::future::try_join_all;
use indexmap::IndexMap;
use serde_json::json;
use std::sync::Arc;

impl Tool {
    pub(super) fn of_remote(remote: Arc<RemoteTool>) -> Self {
        let name = format!("mcp__{}__{}", remote.server_name, remote.name);
        let spec = ToolSpec { name, description: remote.description.clone(), parameters: remote.input_schema.clone() };
        Self { spec, server: Some(remote.server_name.clone()), kind: Kind::Mcp(remote) }
    }

    fn of_agent(agent: &Agent) -> Self {
        let about = agent.description.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
        let input = json!({ "type": "string", "description": "The message for the agent" });
        let spec = ToolSpec {
            name: format!("invoke_{}", agent.id),
            description: format!("Ask the agent \"{}\"{about}", agent.name),
            parameters: json!({ "type": "object", "properties": { "input": input }, "required": ["input"] }),
        };
        Self { spec, kind: Kind::Agent(agent.id.clone()), server: None }
    }
}

fn not_found(tool_name: String, cause: Option<AgentError>) -> AgentError {
    AgentError::ToolNotFound { tool_name, cause: cause.map(Box::new) }
}

impl Caller {
    pub(crate) async fn grants(&self, agent: &Agent) -> Result<IndexMap<String, Grant>> {
        let resolved = try_join_all(agent.tools.iter().flatten().map(|reference| self.resolve(reference))).await?;
        let mut grants = IndexMap::<String, Grant>::new();
        for grant in resolved.into_iter().flatten() {
            // Of two references to one tool, the stricter holds.
            let approval = grant.approval;
            let kept = grants.entry(grant.tool.spec.name.clone()).or_insert(grant);
            kept.approval = kept.approval.max(approval);
        }
        for grant in grants.values() {
            self.runner.tools.note(grant);
        }
        Ok(grants)
    }

    async fn resolve(&self, reference: &ToolReference) -> Result<Vec<Grant>> {
        let approval = if reference.needs_approval == Some(true) { Approval::Always } else { Approval::Never };
        let grant = |tool: Tool| Grant { tool: tool.into(), approval };
        match &reference.source {
            ToolSource::Inline { name } => {
                let found = self.runner.tools.get(name).filter(|it| matches!(it.tool.kind, Kind::Inline));
                let found = found.ok_or_else(|| not_found(name.clone(), None))?;
                Ok(vec![Grant { approval: approval.max(found.approval), ..found }])
            }
            ToolSource::Agent { agent_id } => Ok(vec![grant(Tool::of_agent(&*self.agent(agent_id).await?))]),
            ToolSource::Mcp { server, tools: wanted } => {
                let offered = self.runner.mcp.tools_of(server).await;
                let offered = offered.map_err(|cause| not_found(format!("mcp:{server}"), Some(cause)))?;
                let find = |name: &String| {
                    let found = offered.iter().find(|tool| tool.name == *name).cloned();
                    found.ok_or_else(|| not_found(format!("mcp__{server}__{name}"), None))
                };
                let chosen = match wanted.as_deref() {
                    None | Some([]) => offered,
                    Some(names) => names.iter().map(find).collect::<Result<_>>()?,
                };
                Ok(chosen.into_iter().map(Tool::of_remote).map(grant).collect())
            }
        }
    }
}
