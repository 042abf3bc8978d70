use crate::{
    error::data_error,
    json::JsonString,
    mcp::McpClients,
    model::ModelVendors,
    store::AgentStore,
    tasks::{TaskId, Tasks},
};
use futures::FutureExt;
use kit_agent::{
    AgentError, Caller, Conversation, InvokeOptions, InvokeResult, Resumption, Runner,
    callbacks::{BuiltIn, Callbacks},
    config::Settings,
    definition::{self, SchemaOwner},
    eval::{EvalResult, Suite},
    mcp::{AgentTools, ServeOptions, server},
    records::{LogFilter, StoredAgent},
    spelling,
    tools::{InlineTool, ToolInfo},
};
use kit_host::Host;
use napi_derive::napi;
use serde::Serialize;
use serde_json::Value;
use std::sync::Arc;

/// An agent as it was written, before any check.
type Definition = StoredAgent;

/// For the constructors of the package's error classes. Null if a field has the wrong type.
#[napi(catch_unwind)]
pub fn agent_error_message(error: JsonString<AgentError>) -> Option<String> {
    Some(error.parse().ok()?.to_string())
}

/// Refuses a key of `given` that is nearly one of `known`. `place` names the object.
#[napi(catch_unwind)]
pub fn check_keys(place: String, given: Vec<String>, known: Vec<String>) -> napi::Result<()> {
    let [given, known] = [&given, &known].map(|keys| keys.iter().map(String::as_str).collect::<Vec<_>>());
    spelling::check_keys(&place, &given, &known).map_err(data_error)
}

/// Checks a definition, and gives it with its times filled in. A stored one may have any other keys.
#[napi(catch_unwind)]
pub fn define_agent(definition: JsonString<Value>, is_stored: bool) -> napi::Result<JsonString<StoredAgent>> {
    let definition =
        if is_stored { definition.read_for_agent() } else { definition.read_spell_checked(spelling::check_definition) };
    definition.and_then(definition::define).map(|agent| JsonString::new(&agent)).map_err(data_error)
}

/// Methods that take `callbacks` start a task that may call users' code.
#[napi]
pub struct AgentRunner {
    runner: Arc<Runner>,
    built_in: BuiltIn,
}

impl AgentRunner {
    fn start<T: Serialize + Send, Work: Future<Output = kit_agent::Result<T>> + Send>(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        work: impl FnOnce(Caller, Host) -> Work + Send + 'static,
    ) -> TaskId<T> {
        let (runner, built_in) = (self.runner.clone(), self.built_in.clone());
        tasks.start(|host| async move {
            callbacks.read_for_agent()?.serve(runner, built_in, host.clone(), |caller| work(caller, host)).await
        })
    }
}

#[napi]
impl AgentRunner {
    /// A part that is not built in is left out.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        settings: JsonString<Settings>,
        mcp: Option<&McpClients>,
        vendors: Option<&ModelVendors>,
        agents: Option<&AgentStore>,
        sessions: Option<&AgentStore>,
        contexts: Option<&AgentStore>,
        logs: Option<&AgentStore>,
    ) -> napi::Result<Self> {
        let stores = [agents, sessions, contexts, logs].map(|store| store.map(AgentStore::shared));
        let settings = settings.read_spell_checked(spelling::check_settings).map_err(data_error)?;
        let runner = Runner::new(settings, mcp.map(McpClients::shared).unwrap_or_default()).into();
        Ok(Self { runner, built_in: BuiltIn { stores, vendors: vendors.map(ModelVendors::shared) } })
    }

    /// With `has_validator`, the caller is asked to check each output.
    #[napi(catch_unwind)]
    pub fn register_agent(&self, definition: JsonString<Definition>, has_validator: bool) -> napi::Result<()> {
        let owner = if has_validator { SchemaOwner::Caller } else { SchemaOwner::Engine };
        definition.read_for_agent().and_then(|agent| self.runner.register_with_schema(agent, owner)).map_err(data_error)
    }

    #[napi]
    pub fn is_registered(&self, agent_id: String) -> bool {
        self.runner.is_registered(&agent_id)
    }

    #[napi(catch_unwind)]
    pub fn register_tool(&self, tool: JsonString<InlineTool>) -> napi::Result<()> {
        tool.read_for_agent().and_then(|tool| self.runner.tools.register(tool)).map_err(data_error)
    }

    /// With the tools of every connected MCP server.
    #[napi(catch_unwind)]
    pub fn tools(&self) -> JsonString<Vec<ToolInfo>> {
        self.runner.tools.note_remote(self.runner.mcp.tools());
        JsonString::new(&self.runner.tools.list())
    }

    #[napi(catch_unwind)]
    pub fn invoke(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        agent_id: String,
        input: String,
        options: JsonString<InvokeOptions>,
    ) -> TaskId<InvokeResult> {
        self.start(tasks, callbacks, |caller, _| async move {
            caller.invoke(&agent_id, &input, options.read_for_agent()?).await
        })
    }

    #[napi(catch_unwind)]
    pub fn resume(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        resumption: JsonString<Resumption>,
        options: JsonString<InvokeOptions>,
    ) -> TaskId<InvokeResult> {
        self.start(tasks, callbacks, |caller, _| async move {
            caller.resume(resumption.read_for_agent()?, options.read_for_agent()?).await
        })
    }

    #[napi(catch_unwind)]
    pub fn conversation(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        session_id: String,
    ) -> TaskId<Conversation> {
        self.start(tasks, callbacks, |caller, _| async move { caller.conversation(&session_id).await })
    }

    #[napi(catch_unwind)]
    pub fn cost(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        filter: JsonString<LogFilter>,
    ) -> TaskId<Option<f64>> {
        self.start(tasks, callbacks, |caller, _| async move { caller.cost(filter.read_for_agent()?).await })
    }

    #[napi(catch_unwind)]
    pub fn execute_tool(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        name: String,
        input: JsonString<Value>,
    ) -> TaskId<Value> {
        self.runner.tools.note_remote(self.runner.mcp.tools());
        self.start(
            tasks,
            callbacks,
            |caller, _| async move { caller.execute_tool(&name, &input.read_for_agent()?).await },
        )
    }

    #[napi(catch_unwind)]
    pub fn definitions(&self, tasks: &mut Tasks, callbacks: JsonString<Callbacks>) -> TaskId<Vec<StoredAgent>> {
        self.start(tasks, callbacks, |caller, _| async move { caller.definitions().await })
    }

    #[napi(catch_unwind)]
    pub fn definition(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        agent_id: String,
    ) -> TaskId<StoredAgent> {
        self.start(tasks, callbacks, |caller, _| async move { caller.definition(&agent_id).await })
    }

    #[napi(catch_unwind)]
    pub fn evaluate(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        suite: JsonString<Suite>,
    ) -> TaskId<EvalResult> {
        self.start(tasks, callbacks, |caller, host| async move {
            caller.evaluate(suite.read_spell_checked(Suite::check_spelling)?, &host).await
        })
    }

    /// The task ends when the client has gone.
    #[napi(catch_unwind)]
    pub fn serve_mcp(
        &self,
        tasks: &mut Tasks,
        callbacks: JsonString<Callbacks>,
        options: JsonString<ServeOptions>,
    ) -> TaskId<()> {
        self.start(tasks, callbacks, |caller, host| async move {
            server::serve(AgentTools { caller, options: options.read_for_agent()? }, &host).await;
            Ok(())
        })
    }

    #[napi(catch_unwind)]
    pub fn shut_down(&self, tasks: &mut Tasks) -> TaskId<()> {
        let runner = self.runner.clone();
        tasks.start(|_| async move { runner.shut_down().await }.unit_error())
    }
}
