use super::{Approval, Grant, Kind, ToolOutcome, ToolUse};
use crate::{AgentError, Caller, InvokeOptions, Result, content::ToolResult, invocation::new_invocation_id};
use kit_util::json;
use serde_json::{Value, json};

fn invalid(tool: &str, details: Vec<String>) -> AgentError {
    AgentError::violations(&format!("Invalid input for tool \"{tool}\""), details)
}

fn failure(tool: &str, cause: AgentError) -> AgentError {
    if cause.ends_chain() {
        cause
    } else {
        AgentError::ToolExecutionError { tool_name: tool.into(), cause: Some(cause.into()) }
    }
}

pub(crate) fn refusal(tool: &str, reason: Option<&str>) -> AgentError {
    let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    failure(tool, AgentError::invalid(format!("The call was not approved{reason}")))
}

impl Caller {
    pub(crate) async fn needs_approval(&self, grant: &Grant, call: &ToolUse<'_>) -> Result<bool> {
        match grant.approval {
            Approval::ByInput => {
                self.unless_cancelled(self.tools.needs_approval(call)).await.map_err(|it| failure(call.name, it))
            }
            approval => Ok(approval == Approval::Always),
        }
    }

    pub(crate) async fn ask_for_approval(&self, call: &ToolUse<'_>) -> Result<()> {
        match self.unless_cancelled(self.tools.approve(call)).await.map_err(|it| failure(call.name, it))? {
            Some(true) => Ok(()),
            Some(false) => Err(refusal(call.name, None)),
            None => Err(failure(call.name, AgentError::invalid("The call needs approval, and there is no one to ask"))),
        }
    }

    /// For a call that may run. Fails with a `ValidationError`, a `ToolExecutionError`, or an error that ends the chain.
    pub(crate) async fn execute(&self, grant: &Grant, call: &ToolUse<'_>) -> Result<ToolResult> {
        let failed = |cause| failure(call.name, cause);
        let unsendable = |why| failed(AgentError::invalid(format!("The tool's result cannot be sent as JSON: {why}")));
        match &grant.tool.kind {
            Kind::Inline => match self.unless_cancelled(self.tools.run(call)).await.map_err(failed)? {
                ToolOutcome::Output(output) => {
                    json::read_javascript(&output).map(ToolResult::of_value).map_err(unsendable)
                }
                ToolOutcome::Unserialisable(why) => Err(unsendable(why)),
                ToolOutcome::Content(items) => Ok(ToolResult::of_content(&items)),
                ToolOutcome::Parts(parts) => Ok(ToolResult::of_parts(parts)),
                ToolOutcome::Invalid(details) => Err(invalid(call.name, details)),
            },
            Kind::Mcp(remote) => match remote.violations(call.input) {
                details if !details.is_empty() => Err(invalid(call.name, details)),
                _ => {
                    let work = self.runner.mcp.call(&remote.server_name, &remote.name, call.input);
                    self.unless_cancelled(work).await.map_err(failed)
                }
            },
            Kind::Agent(agent_id) => {
                let input = call.input["input"].as_str();
                let input = input.ok_or_else(|| invalid(call.name, vec!["input: expected a string".into()]))?;
                let (depth, parent_span, parent_id) =
                    (Some(call.depth + 1), call.span, Some(call.invocation_id.into()));
                let options =
                    InvokeOptions { depth, parent_span, parent_id, is_nested: true, ..InvokeOptions::default() };
                let result = self.invoke(agent_id, input, options).await.map_err(failed)?;
                Ok(ToolResult::of_value(json!({ "output": result.output, "toolCalls": result.tool_calls.len() })))
            }
        }
    }

    /// Runs one tool outside any invocation.
    pub async fn execute_tool(&self, name: &str, input: &Value) -> Result<Value> {
        let grant = self.runner.tools.get(name);
        let grant = grant.ok_or_else(|| AgentError::ToolNotFound { tool_name: name.into(), cause: None })?;
        let invocation_id = &new_invocation_id();
        let call = ToolUse {
            id: invocation_id,
            name,
            input,
            agent_id: "__direct__",
            invocation_id,
            session_id: None,
            context_ids: None,
            depth: 0,
            position: Some(0),
            span: None,
        };
        if self.needs_approval(&grant, &call).await? {
            self.ask_for_approval(&call).await?;
        }
        Ok(self.execute(&grant, &call).await?.output)
    }
}
