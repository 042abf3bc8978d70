use super::request::Request;
use crate::{
    Result,
    tools::{OutputCheck, ToolHost, ToolOutcome, ToolUse},
};
use async_trait::async_trait;
use kit_host::Host;

#[async_trait]
impl ToolHost for Host {
    async fn run(&self, call: &ToolUse<'_>) -> Result<ToolOutcome> {
        Ok(self.call(&Request::Tool { call }).await?)
    }

    async fn needs_approval(&self, call: &ToolUse<'_>) -> Result<bool> {
        Ok(self.call::<Option<bool>>(&Request::NeedsApproval { call }).await? != Some(false))
    }

    async fn approve(&self, call: &ToolUse<'_>) -> Result<Option<bool>> {
        Ok(self.call(&Request::Approve { call }).await?)
    }

    async fn check_output(&self, check: &OutputCheck<'_>) -> Result<Vec<String>> {
        Ok(self.call(&Request::CheckOutput { check }).await?)
    }
}
