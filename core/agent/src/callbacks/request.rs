use crate::{
    definition::ModelConfig,
    model::Prompt,
    providers::ai_sdk::AiSdkCall,
    store::StoreCall,
    tools::{OutputCheck, ToolUse},
};
use serde::Serialize;
use ts_rs::TS;

/// All that the engine may ask of JavaScript.
#[derive(Serialize, TS)]
#[serde(tag = "ask", rename_all = "camelCase")]
pub enum Request<'a> {
    /// Answered when the caller cancels.
    Cancellation,
    Variables {
        names: [&'a str; 2],
    },
    Store {
        call: Box<StoreCall>,
    },
    Tool {
        call: &'a ToolUse<'a>,
    },
    NeedsApproval {
        call: &'a ToolUse<'a>,
    },
    Approve {
        call: &'a ToolUse<'a>,
    },
    /// Answered with the violations.
    CheckOutput {
        check: &'a OutputCheck<'a>,
    },
    Generate {
        prompt: &'a Prompt,
    },
    /// Answered with false by a provider that cannot stream.
    OpenStream {
        stream: u32,
        prompt: &'a Prompt,
    },
    /// Answered with null at the end.
    NextText {
        stream: u32,
    },
    StreamResult {
        stream: u32,
    },
    AiSdk {
        model: &'a ModelConfig,
        call: AiSdkCall,
    },
    /// One try of the function that is being retried.
    Attempt,
    EvalInvoke {
        input: &'a str,
        context: Option<&'a str>,
    },
    EvalPlugin {
        plugin: &'a str,
        output: &'a str,
        input: &'a str,
        value: &'a serde_json::Value,
    },
    /// The next message from an MCP client, or null once it has gone.
    McpReceive,
    McpSend {
        #[ts(type = "unknown")]
        message: &'a serde_json::Value,
    },
}
