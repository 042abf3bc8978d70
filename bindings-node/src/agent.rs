use crate::{data_error, mcp::McpClients, model::ModelVendors, store::AgentStore, tasks::Tasks};
use futures::FutureExt;
use kit_agent::{
    AgentError, Caller, Runner,
    definition::{self, SchemaOwner},
    eval::Suite,
    hosted::{BuiltIn, Hosted},
    mcp::{AgentTools, server},
    spelling,
};
use kit_host::Host;
use kit_util::json;
use napi_derive::napi;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::sync::Arc;

pub(crate) fn read<T: DeserializeOwned>(json: &str) -> kit_agent::Result<T> {
    json::read_javascript(json).map_err(|why| AgentError::violations("Invalid argument", vec![why]))
}

/// As [`read`], once `check` has found no misspelt key.
pub(crate) fn proofread<T: DeserializeOwned>(
    json: &str,
    check: impl FnOnce(&Value) -> kit_agent::Result<()>,
) -> kit_agent::Result<T> {
    check(&read(json)?)?;
    read(json)
}

/// Refuses a key of `given` that is nearly one of `known`. `place` names the object.
#[napi(catch_unwind)]
pub fn check_keys(place: String, given: Vec<String>, known: Vec<String>) -> napi::Result<()> {
    let [given, known] = [&given, &known].map(|keys| keys.iter().map(String::as_str).collect::<Vec<_>>());
    spelling::check_keys(&place, &given, &known).map_err(data_error)
}

/// Checks a definition, and gives it with its times filled in. A stored one may have any other keys.
#[napi(catch_unwind)]
pub fn define_agent(definition: String, is_stored: bool) -> napi::Result<String> {
    let definition = if is_stored { read(&definition) } else { proofread(&definition, spelling::check_definition) };
    definition.and_then(definition::define).map(|agent| json::to_string(&agent)).map_err(data_error)
}

/// Methods that take `hosted`, a `Hosted`, start a task that may call users' code.
#[napi]
pub struct AgentRunner {
    runner: Arc<Runner>,
    built_in: BuiltIn,
}

impl AgentRunner {
    fn start<T: Serialize + Send, Work: Future<Output = kit_agent::Result<T>> + Send>(
        &self,
        tasks: &mut Tasks,
        hosted: String,
        work: impl FnOnce(Caller, Host) -> Work + Send + 'static,
    ) -> u32 {
        let (runner, built_in) = (self.runner.clone(), self.built_in.clone());
        tasks.start(|host| async move {
            read::<Hosted>(&hosted)?.serve(runner, built_in, host.clone(), |caller| work(caller, host)).await
        })
    }
}

#[napi]
impl AgentRunner {
    /// Takes `Settings`. A part that is not built in is left out.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        settings: String,
        mcp: &McpClients,
        vendors: Option<&ModelVendors>,
        agents: Option<&AgentStore>,
        sessions: Option<&AgentStore>,
        contexts: Option<&AgentStore>,
        logs: Option<&AgentStore>,
    ) -> napi::Result<Self> {
        let stores = [agents, sessions, contexts, logs].map(|store| store.map(AgentStore::shared));
        let settings = proofread(&settings, spelling::check_settings).map_err(data_error)?;
        let runner = Runner::new(settings, mcp.shared()).into();
        Ok(Self { runner, built_in: BuiltIn { stores, vendors: vendors.map(ModelVendors::shared) } })
    }

    /// With `has_validator`, the caller is asked to check each output.
    #[napi(catch_unwind)]
    pub fn register_agent(&self, definition: String, has_validator: bool) -> napi::Result<()> {
        let owner = if has_validator { SchemaOwner::Caller } else { SchemaOwner::Engine };
        read(&definition).and_then(|agent| self.runner.register_with_schema(agent, owner)).map_err(data_error)
    }

    #[napi]
    pub fn is_registered(&self, agent_id: String) -> bool {
        self.runner.is_registered(&agent_id)
    }

    /// Takes an `InlineTool`.
    #[napi(catch_unwind)]
    pub fn register_tool(&self, tool: String) -> napi::Result<()> {
        read(&tool).and_then(|tool| self.runner.tools.register(tool)).map_err(data_error)
    }

    /// `ToolInfo[]`, with the tools of every connected MCP server.
    #[napi(catch_unwind)]
    pub fn tools(&self) -> String {
        self.runner.tools.note_remote(self.runner.mcp.tools());
        json::to_string(&self.runner.tools.list())
    }

    /// Takes `InvokeSettings` and gives an `InvokeResult`.
    #[napi(catch_unwind)]
    pub fn invoke(&self, tasks: &mut Tasks, hosted: String, agent_id: String, input: String, options: String) -> u32 {
        self.start(tasks, hosted, |caller, _| async move { caller.invoke(&agent_id, &input, read(&options)?).await })
    }

    #[napi(catch_unwind)]
    pub fn execute_tool(&self, tasks: &mut Tasks, hosted: String, name: String, input: String) -> u32 {
        self.runner.tools.note_remote(self.runner.mcp.tools());
        self.start(tasks, hosted, |caller, _| async move { caller.execute_tool(&name, &read(&input)?).await })
    }

    #[napi(catch_unwind)]
    pub fn definitions(&self, tasks: &mut Tasks, hosted: String) -> u32 {
        self.start(tasks, hosted, |caller, _| async move { caller.definitions().await })
    }

    #[napi(catch_unwind)]
    pub fn definition(&self, tasks: &mut Tasks, hosted: String, agent_id: String) -> u32 {
        self.start(tasks, hosted, |caller, _| async move { caller.definition(&agent_id).await })
    }

    /// Gives an `EvalResult`.
    #[napi(catch_unwind)]
    pub fn evaluate(&self, tasks: &mut Tasks, hosted: String, suite: String) -> u32 {
        self.start(tasks, hosted, |caller, host| async move {
            caller.evaluate(proofread(&suite, Suite::check_spelling)?, &host).await
        })
    }

    /// Takes `MCPServerOptions`, and ends when the client has gone.
    #[napi(catch_unwind)]
    pub fn serve_mcp(&self, tasks: &mut Tasks, hosted: String, options: String) -> u32 {
        self.start(tasks, hosted, |caller, host| async move {
            server::serve(AgentTools { caller, options: read(&options)? }, &host).await;
            Ok(())
        })
    }

    #[napi(catch_unwind)]
    pub fn shut_down(&self, tasks: &mut Tasks) -> u32 {
        let runner = self.runner.clone();
        tasks.start(|_| async move { runner.shut_down().await }.unit_error())
    }
}
