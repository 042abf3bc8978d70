//! Reads what an element says, for a later step to use.

use crate::{
    failure::{Class, Failure},
    locate::Target,
    page::Window,
    script::Intent,
    step::{Obstacle, Step},
};
use serde_json::Value;

/// A text comes after `=`. A password is never read.
const READ_HELD: &str = r#"() => {
  const it = heldElement(0);
  if (it.matches("input[type=password]")) return "password";
  const text = it.matches("input, textarea, select") ? it.value : (it.innerText ?? it.textContent).replace(/\s+/g, " ").trim();
  return `=${text.toWellFormed()}`;
}"#;

impl Window {
    /// A field's value, or any other element's text. Waits until there is some.
    pub async fn content_of(&self, target: &Target, step: &Step<'_>) -> Result<String, Failure> {
        let read = step.retry(format!("to read {target}"), |_| async move {
            let found = self.find(target, Intent::Find, step).await?;
            match found.world.call(READ_HELD, Value::Null).await?.strip_prefix('=') {
                Some("") => Err(Obstacle::Unmet("it stayed empty".into()).into()),
                Some(text) => Ok(text.to_owned()),
                None => Err(Class::ElementNotActionable.because(format!("{target} is a password field")).into()),
            }
        });
        read.await
    }
}
