use super::request::Request;
use crate::{
    Result,
    eval::{Answer, AssertionResult, Subject},
};
use async_trait::async_trait;
use kit_host::Host;

#[async_trait]
impl Subject for Host {
    async fn invoke(&self, input: &str, context: Option<&str>) -> Result<Answer> {
        Ok(self.call(&Request::EvalInvoke { input, context }).await?)
    }

    async fn custom(
        &self,
        plugin: &str,
        output: &str,
        input: &str,
        value: &serde_json::Value,
    ) -> Result<Option<AssertionResult>> {
        Ok(self.call(&Request::EvalPlugin { plugin, output, input, value }).await?)
    }
}
