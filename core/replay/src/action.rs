//! An action as it is written, and as it is run.

use crate::{placeholders::Placeholders, primitive::Primitive};
use kit_browser::Failure;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use std::time::Duration;

/// With its placeholders still in it.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedAction {
    pub primitive: String,
    #[serde(default = "no_arguments")]
    pub args: Value,
    pub opts: Option<ActionOptions>,
    pub description: Option<String>,
    /// Where this action's secrets may go, if not to the origin of `base_url`.
    pub secret_origin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct ActionOptions {
    timeout_ms: Option<u32>,
}

fn no_arguments() -> Value {
    Value::Object(Default::default())
}

pub struct Action {
    pub name: String,
    pub primitive: Primitive,
    pub has_secret: bool,
    /// The only origin that may see the secret. A live command has none: it sets the origin.
    pub secret_origin: Option<String>,
}

impl SavedAction {
    pub fn new(primitive: String, args: Value) -> Self {
        Self { primitive, args, opts: None, description: None, secret_origin: None }
    }

    pub fn prepare(mut self, placeholders: &mut Placeholders) -> Result<Action, Failure> {
        let has_secret = placeholders.fill(&mut self.args)?;
        let mut primitive = Primitive::parse(&self.primitive, &self.args)?;
        if let Some(timeout_ms) = self.opts.and_then(|opts| opts.timeout_ms) {
            primitive.timeout = Some(Duration::from_millis(timeout_ms.into()));
        }
        Ok(Action { name: self.primitive, primitive, has_secret, secret_origin: self.secret_origin })
    }
}
