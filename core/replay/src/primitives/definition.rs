//! What a kind of step must say of itself, and what it is given to run with.

use crate::{
    library::UsedTest,
    protocol::{ActionResult, Answer, Question, Request},
    secrets::Masking,
    verdict::{Effect, Observation, StepEvidence},
};
use futures::{FutureExt, future::BoxFuture};
use kit_browser::{Chord, Class, DialogAnswer, Failure, Locator, Purpose, Step, Target, Window};
use kit_testfile::SavedAction;
use kit_util::id;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use ts_rs::TS;

/// The type's fields are the step's own arguments, and its doc comment is what a model is told of it.
pub trait Primitive: DeserializeOwned + JsonSchema + TS + Send + Sync + 'static {
    const NAME: &'static str;
    /// Whether it takes `locator` and `scope`.
    const ELEMENT: Element = Element::None;
    /// Whether a model is offered it.
    const IS_TOOL: bool = true;
    /// The argument that holds the text that it enters, which may be a password.
    const ENTERS: Option<&'static str> = None;
    /// Set for a step that would prove less than its author meant if an argument were ignored.
    const ADVICE_ON_UNKNOWN_ARGUMENT: Option<&'static str> = None;
    /// Whether its arguments hold actions, which fill their own placeholders.
    const HOLDS_ACTIONS: bool = false;

    /// For a person. What is typed is left out.
    fn words(&self, target: &Target) -> String;

    /// For the test file, where what is typed may be shown.
    fn words_in_full(&self, target: &Target) -> String {
        self.words(target)
    }

    fn run(&self, turn: &mut Turn<'_>) -> impl Future<Output = Result<(), Failure>> + Send;

    fn traits(&self) -> Traits {
        Traits::default()
    }

    /// Refuses what the types of its arguments cannot.
    fn validate(&self, _has_locator: bool) -> Result<(), String> {
        Ok(())
    }

    /// Refuses what a model may not do, whatever a page has told it.
    fn vet(&self, _: &AgentRules) -> Result<(), Failure> {
        Ok(())
    }

    fn nested(&self, _timeout: Option<Duration>) -> Vec<SavedAction> {
        Vec::new()
    }

    /// The test whose steps are its nested ones.
    fn used_file(&self) -> Option<&str> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    None,
    Optional,
    Required,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub role: Role,
    /// What its element is wanted for, if that is something that healing may serve.
    pub purpose: Option<Purpose>,
    /// Whether only the locator's own match will do, which must still be the recorded element.
    pub never_heals: bool,
    pub moves_pointer: bool,
    pub turns_wheel: bool,
    pub pastes: bool,
    /// Whether it asks for leave itself before a secret goes anywhere. If not, that is asked for the current page.
    pub permits_itself: bool,
    pub interval: Option<Duration>,
    /// Whether it waits for an element not to be there.
    pub asserts_absence: bool,
}

impl Traits {
    pub fn of(role: Role) -> Self {
        Self { role, ..Self::default() }
    }

    pub fn pointing(purpose: Purpose) -> Self {
        Self { purpose: Some(purpose), moves_pointer: true, ..Self::default() }
    }

    pub fn typing(purpose: Purpose) -> Self {
        Self { purpose: Some(purpose), permits_itself: true, ..Self::default() }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Acts,
    /// Passes only if the page comes to some state.
    Asserts,
    Waits,
    /// Is not recorded.
    Looks,
}

/// A primitive of any kind.
pub trait AnyPrimitive: Send + Sync {
    fn words(&self, target: &Target) -> String;
    fn words_in_full(&self, target: &Target) -> String;
    fn run<'a>(&'a self, turn: &'a mut Turn<'_>) -> BoxFuture<'a, Result<(), Failure>>;
    fn traits(&self) -> Traits;
    fn validate(&self, has_locator: bool) -> Result<(), String>;
    fn vet(&self, rules: &AgentRules) -> Result<(), Failure>;
    fn nested(&self, timeout: Option<Duration>) -> Vec<SavedAction>;
    fn used_file(&self) -> Option<&str>;
}

impl<P: Primitive> AnyPrimitive for P {
    fn words(&self, target: &Target) -> String {
        P::words(self, target)
    }

    fn words_in_full(&self, target: &Target) -> String {
        P::words_in_full(self, target)
    }

    fn run<'a>(&'a self, turn: &'a mut Turn<'_>) -> BoxFuture<'a, Result<(), Failure>> {
        P::run(self, turn).boxed()
    }

    fn traits(&self) -> Traits {
        P::traits(self)
    }

    fn validate(&self, has_locator: bool) -> Result<(), String> {
        P::validate(self, has_locator)
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        P::vet(self, rules)
    }

    fn nested(&self, timeout: Option<Duration>) -> Vec<SavedAction> {
        P::nested(self, timeout)
    }

    fn used_file(&self) -> Option<&str> {
        P::used_file(self)
    }
}

/// A step that is ready to run: its placeholders are filled and its arguments checked.
pub struct Action {
    pub name: &'static str,
    pub primitive: Box<dyn AnyPrimitive>,
    pub traits: Traits,
    /// The page itself when there is no locator.
    pub target: Target,
    pub timeout: Option<Duration>,
    pub dialog: DialogAnswer,
    /// What its recording kept.
    pub evidence: Option<StepEvidence>,
    /// Other locators to try, for a step with no evidence.
    pub routes: Vec<Locator>,
    pub checks_effects: bool,
    pub has_secret: bool,
    /// The only origin that may see the secret. A command that is being recorded has none: it sets the origin.
    pub secret_origin: Option<String>,
    pub nested: Vec<Action>,
    /// The file that `nested` comes from, if not this action's own.
    pub used: Option<Arc<UsedTest>>,
    /// Set if it depends on stored values, and so is to be prepared again when its turn comes.
    pub written: Option<Box<SavedAction>>,
    /// Why it cannot run with the values that are stored now.
    pub unready: Option<Failure>,
}

impl Action {
    /// Whether it, or a step inside it, has the trait.
    pub fn may(&self, has_trait: fn(&Traits) -> bool) -> bool {
        has_trait(&self.traits) || self.nested.iter().any(|inner| inner.may(has_trait))
    }

    pub fn words(&self) -> String {
        let own = self.primitive.words(&self.target);
        self.nested
            .first()
            .filter(|_| self.used.is_none())
            .map_or_else(|| own.clone(), |condition| format!("{own} {}", condition.words()))
    }

    /// A model may have written the file that it uses, so that file's steps are held to the rules too.
    pub fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        self.primitive.vet(rules)?;
        let test_folder = self.used.as_ref().and_then(|used| used.path.parent()).unwrap_or(rules.test_folder);
        self.nested.iter().try_for_each(|inner| inner.vet(&AgentRules { test_folder, ..*rules }))
    }

    /// None where they are unknown, or not to be checked.
    pub fn recorded_effects(&self) -> Option<&[Effect]> {
        self.evidence.as_ref().filter(|_| self.checks_effects)?.effects.as_deref()
    }

    /// Its own, or one in the steps that it holds.
    pub fn holds_secret(&self) -> bool {
        self.has_secret || self.nested.iter().any(Self::holds_secret)
    }

    pub fn named_target(&self) -> Option<&Target> {
        (self.target != Target::default()).then_some(&self.target)
    }
}

/// What an action gave, beside passing or failing.
#[derive(Default)]
pub struct Outcome {
    pub value: Option<Value>,
    /// The origin of the document that the action's text went to.
    pub origin: Option<String>,
    /// The texts that went into password fields.
    pub passwords: Vec<String>,
    /// The texts that went into fields of any kind.
    pub typed: Vec<String>,
    /// A key that was pressed in a password field.
    pub password_key: Option<Chord>,
    /// All that has been typed into it key by key, with this key.
    pub keyed_password: Option<String>,
    /// What a recording would keep of it.
    pub observation: Option<Observation>,
    /// The same for the steps of a branch's arm.
    pub nested: Vec<(usize, Observation)>,
    /// The HTTP status of a page that it opened, if that is an error.
    pub status: Option<u16>,
    /// What the page showed while an element was absent.
    pub surroundings: Vec<String>,
    /// One that it wrote, for replays to compare with.
    pub saved_picture: Option<PathBuf>,
    /// Those in a branch's arm included.
    pub heal_count: u32,
    /// The results of the arm that a branch took.
    pub arm: Vec<ActionResult>,
}

pub struct Performed {
    pub result: ActionResult,
    pub outcome: Outcome,
}

/// What a step may ask of its session.
pub trait Host: Sync {
    /// Whether a document of this origin may be given what the action holds.
    fn permit(&self, action: &Action, origin: &str) -> Result<(), Failure>;
    fn test_folder(&self) -> &Path;
    fn masking(&self) -> &Masking;
    /// Keeps a text as `{{var.NAME}}`.
    fn store(&self, name: &str, text: String) -> Result<(), Failure>;
    /// Whether a step is being recorded now, and so is held to no earlier outcome.
    fn is_recording(&self) -> bool;
    /// Whether what a step meets is to be kept as evidence.
    fn observes(&self) -> bool;
    /// A request that the page needed and did not get, so that what it lacks proves nothing.
    fn failed_read(&self, action: &Action) -> Option<String>;
    fn ask(&self, question: Question) -> BoxFuture<'_, Result<Answer, Failure>>;
    fn perform_nested<'a>(&'a self, action: &'a Action) -> BoxFuture<'a, Performed>;
    /// Runs an action for its verdict alone, with no healing and no report.
    fn test<'a>(&'a self, condition: &'a Action) -> BoxFuture<'a, Result<(), Failure>>;
}

/// One run of one action.
pub struct Turn<'a> {
    pub host: &'a dyn Host,
    pub window: &'a Window,
    pub action: &'a Action,
    pub target: &'a Target,
    pub step: &'a Step<'a>,
    pub outcome: Outcome,
}

impl<'a> Turn<'a> {
    pub fn permit(&self) -> impl Fn(&str) -> Result<(), Failure> + Sync + use<'a> {
        let (host, action) = (self.host, self.action);
        move |origin| host.permit(action, origin)
    }

    /// Puts a question to the parent, with the page as it is now.
    pub async fn ask(&self, question: impl FnOnce(Request) -> Question) -> Result<Answer, Failure> {
        let snapshot = self.window.snapshot(&Target::default(), &Step::new(self.step.timeout())).await?;
        self.host.ask(question(Request { request_id: id::short("req"), page_url: self.window.url()?, snapshot })).await
    }
}

/// A question is recorded only on request, since a recording should replay with nobody there to ask.
pub fn question_traits(record: Option<bool>) -> Traits {
    Traits::of(if record == Some(true) { Role::Waits } else { Role::Looks })
}

pub struct AgentRules<'a> {
    pub window: &'a Window,
    pub test_folder: &'a Path,
    pub exposure: Exposure,
    pub has_run_script: &'a AtomicBool,
}

/// Where the page holds a secret's value just now.
#[derive(Clone, Copy, PartialEq)]
pub enum Exposure {
    None,
    InPage,
    InField,
}

impl AgentRules<'_> {
    /// A secret that a key has changed is no longer masked.
    pub fn refuse_beside_secrets(&self, why: impl Into<String>) -> Result<(), Failure> {
        if self.exposure == Exposure::InField { Err(Class::InvalidCommand.because(why)) } else { Ok(()) }
    }

    pub fn refuse_while_exposed(&self, why: &str) -> Result<(), Failure> {
        if self.exposure == Exposure::None { Ok(()) } else { Err(Class::InvalidCommand.because(why)) }
    }

    pub fn vet_script(&self) -> Result<(), Failure> {
        self.refuse_while_exposed(
            "Scripts are off while the page holds a secret, which a script could read; wait for an element",
        )?;
        self.has_run_script.store(true, Ordering::Relaxed);
        Ok(())
    }
}

/// Reads one value as a list of one.
pub fn one_or_many<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(source: D) -> Result<Vec<T>, D::Error> {
    let value = Value::deserialize(source)?;
    let items = if value.is_array() { value } else { Value::Array(vec![value]) };
    Vec::deserialize(items).map_err(serde::de::Error::custom)
}
