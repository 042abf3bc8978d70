//! An action as it is written, and as it is run.

use crate::{
    placeholders::{Placeholders, Profile},
    primitive::{Op, Primitive},
};
use kit_browser::{Class, Failure, Identity, Ladder, Locator, Trace};
use kit_common::{json, mask::Mask};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use std::time::Duration;

const CONDITION_PATIENCE: Duration = Duration::from_secs(3);

/// With its placeholders still in it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct SavedAction {
    pub primitive: String,
    #[serde(default = "no_arguments")]
    pub args: Value,
    pub fallbacks: Option<Vec<Locator>>,
    pub target: Option<Identity>,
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

#[derive(Debug)]
pub struct Action {
    pub name: String,
    pub primitive: Primitive,
    pub ladder: Option<Ladder>,
    pub has_secret: bool,
    /// The only origin that may see the secret. A command that is being recorded has none: it sets the origin.
    pub secret_origin: Option<String>,
}

#[derive(Debug)]
pub struct Branch {
    pub condition: Action,
    pub then: Vec<Action>,
    pub otherwise: Vec<Action>,
}

#[derive(Deserialize)]
struct WrittenBranch {
    condition: serde_json::Map<String, Value>,
    #[serde(default)]
    then: Vec<SavedAction>,
    #[serde(default)]
    r#else: Vec<SavedAction>,
    timeout_ms: Option<u32>,
}

/// Visits a written action, and a branch's condition and all that is in its arms.
pub fn walk(primitive: &str, args: &mut Value, visit: &mut impl FnMut(&str, &mut Value)) {
    visit(primitive, args);
    if primitive != "branch" {
        return;
    }
    args.get_mut("condition").into_iter().for_each(|condition| visit("wait_until", condition));
    for arm in ["then", "else"] {
        for action in args.get_mut(arm).and_then(Value::as_array_mut).into_iter().flatten() {
            let primitive = action["primitive"].as_str().unwrap_or_default().to_owned();
            action.get_mut("args").into_iter().for_each(|args| walk(&primitive, args, visit));
        }
    }
}

impl SavedAction {
    pub fn new(primitive: String, args: Value) -> Self {
        Self { primitive, args, ..Self::default() }
    }

    pub fn prepare(mut self, placeholders: &Placeholders, profile: Option<&Profile>) -> Result<Action, Failure> {
        let own_timeout = self.opts.as_ref().and_then(|opts| opts.timeout_ms);
        if self.primitive == "branch" {
            let primitive = Primitive::of(Op::Branch(self.prepare_branch(placeholders, profile, own_timeout)?.into()));
            return Ok(Action {
                name: self.primitive,
                primitive,
                ladder: None,
                has_secret: false,
                secret_origin: None,
            });
        }
        let has_secret = placeholders.fill(&mut self.args, profile, str::to_owned)?;
        let mut primitive = Primitive::parse(&self.primitive, &self.args)?;
        primitive.timeout = own_timeout.map(|ms| Duration::from_millis(ms.into())).or(primitive.timeout);

        let is_traced = self.fallbacks.is_some() || self.target.is_some();
        let trace = is_traced.then(|| Trace { fallbacks: self.fallbacks.unwrap_or_default(), target: self.target });
        let ladder = primitive
            .purpose()
            .zip(primitive.target.locator())
            .and_then(|(purpose, it)| Ladder::new(it, trace, purpose));
        let secret_origin = self.secret_origin.or_else(|| has_secret.then(|| placeholders.base_origin()));
        Ok(Action { name: self.primitive, primitive, ladder, has_secret, secret_origin })
    }

    fn prepare_branch(
        &self,
        placeholders: &Placeholders,
        profile: Option<&Profile>,
        timeout_ms: Option<u32>,
    ) -> Result<Branch, Failure> {
        let written: WrittenBranch =
            json::decode(&self.args).map_err(|why| Class::InvalidCommand.because(format!("Bad arguments: {why}")))?;
        let inherit = |it: Self| Self { secret_origin: it.secret_origin.or(self.secret_origin.clone()), ..it };
        let mut condition =
            inherit(Self::new("wait_until".into(), written.condition.into())).prepare(placeholders, profile)?;
        let shared =
            timeout_ms.or(written.timeout_ms).map_or(CONDITION_PATIENCE, |ms| Duration::from_millis(ms.into()));
        condition.primitive.timeout.get_or_insert(shared);
        let prepare = |arm: Vec<Self>| {
            arm.into_iter().map(|it| inherit(it).prepare(placeholders, profile)).collect::<Result<Vec<_>, _>>()
        };
        Ok(Branch { condition, then: prepare(written.then)?, otherwise: prepare(written.r#else)? })
    }

    /// Keeps what healing needs, but no route that is the locator itself or that would spell out a secret.
    pub fn keep_trace(&mut self, Trace { mut fallbacks, target }: Trace, mask: &Mask) {
        let hidden = |text| mask.hidden(text);
        let own: Option<Locator> = json::decode(&self.args["locator"]).ok();
        if own.as_ref().is_some_and(|it| it.index.is_some()) {
            return;
        }
        fallbacks
            .retain(|route| Some(route) != own.as_ref() && hidden(json::to_string(route)) == json::to_string(route));
        self.fallbacks = Some(fallbacks);
        self.target = target.map(|it| Identity {
            // A wait goes by its text, and so does an element with no name.
            text: it
                .text
                .filter(|_| self.primitive == "wait_until" || it.name.is_empty())
                .map(|text| mask.hidden_though_cut(text)),
            name: hidden(it.name),
            context: it.context.map(|text| mask.hidden_though_cut(text)),
            section: it.section.map(|text| mask.hidden_though_cut(text)),
            ..it
        });
    }
}
