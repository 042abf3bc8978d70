use crate::{argument, tasks::Tasks};
use futures::FutureExt;
use kit_agent::mcp::server;
use kit_util::json;
use napi_derive::napi;

#[napi]
pub struct BrowserTools(kit_browser_agent::BrowserTools);

#[napi]
impl BrowserTools {
    /// Takes the browser options of an `Invocation`.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String) -> napi::Result<Self> {
        Ok(Self(kit_browser_agent::BrowserTools::new(argument(&options)?)))
    }

    /// `ToolSpec[]`.
    #[napi(catch_unwind)]
    pub fn specs(&self) -> String {
        json::to_string(&kit_browser_agent::BrowserTools::specs())
    }

    /// The task gives a text, or fails with one.
    #[napi(catch_unwind)]
    pub fn call(&self, tasks: &mut Tasks, name: String, input: String) -> u32 {
        let tools = self.0.clone();
        tasks.start(|_| async move { tools.run(name, json::read_javascript(&input)?).await })
    }

    /// The task ends when the client has gone.
    #[napi(catch_unwind)]
    pub fn serve_mcp(&self, tasks: &mut Tasks) -> u32 {
        let tools = self.0.clone();
        tasks.start(|host| async move { server::serve(tools, &host).await }.unit_error())
    }

    #[napi(catch_unwind)]
    pub fn close(&self, tasks: &mut Tasks) -> u32 {
        let tools = self.0.clone();
        tasks.start(|_| async move { tools.close().await }.unit_error())
    }
}
