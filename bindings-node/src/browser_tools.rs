use crate::{
    json::JsonString,
    tasks::{TaskId, Tasks},
};
use futures::FutureExt;
use kit_agent::{content::Part, mcp::server, model::ToolSpec};
use kit_replay::BrowserOptions;
use napi_derive::napi;
use serde_json::Value;

#[napi]
pub struct BrowserTools(kit_browser_agent::BrowserTools);

#[napi]
impl BrowserTools {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: JsonString<BrowserOptions>) -> napi::Result<Self> {
        Ok(Self(kit_browser_agent::BrowserTools::new(options.read()?)))
    }

    #[napi(catch_unwind)]
    pub fn specs(&self) -> JsonString<Vec<ToolSpec>> {
        JsonString::new(&kit_browser_agent::BrowserTools::specs())
    }

    /// The task gives items of MCP content, and fails with a text.
    #[napi(catch_unwind)]
    pub fn call(&self, tasks: &mut Tasks, name: String, input: JsonString<Value>) -> TaskId<Vec<Value>> {
        let tools = self.0.clone();
        tasks.start(|_| async move {
            tools.run(name, input.parse()?).await.map(|parts| parts.iter().map(Part::to_mcp).collect::<Vec<_>>())
        })
    }

    /// The task ends when the client has gone.
    #[napi(catch_unwind)]
    pub fn serve_mcp(&self, tasks: &mut Tasks) -> TaskId<()> {
        let tools = self.0.clone();
        tasks.start(|host| async move { server::serve(tools, &host).await }.unit_error())
    }

    #[napi(catch_unwind)]
    pub fn close(&self, tasks: &mut Tasks) -> TaskId<()> {
        let tools = self.0.clone();
        tasks.start(|_| async move { tools.close().await }.unit_error())
    }
}
