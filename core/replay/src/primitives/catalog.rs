//! All that follows from the list of primitives: parsing, the tools that a model is offered, and TypeScript types.

use super::definition::{Action, AnyPrimitive, Element, Primitive, Role};
use crate::{
    library::{Library, UsedTest},
    secrets::{Filled, Placeholders, Profile, Rebase},
    verdict::{Casebook, fill_evidence},
};
use kit_browser::{Class, DialogAnswer, Failure, Locator, Scope, Target, derived_routes};
use kit_testfile::{Flaw, SavedAction};
use kit_util::{
    json,
    keys::keys_of,
    text::{clip, nearest},
    typescript::Declarations,
};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use ts_rs::TS;

/// Files that use each other many times over would otherwise fill the memory.
const MOST_USED_STEPS: usize = 10_000;

/// The arguments that name an element.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
struct ElementArguments {
    locator: Option<Locator>,
    /// Confines the search to an element or a frame.
    scope: Option<Scope>,
}

/// The arguments that every step takes.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
struct SharedArguments {
    timeout_ms: Option<u32>,
    /// Answers a confirm or a prompt that the step opens.
    dialog: Option<DialogAnswer>,
    /// `false` lets the step send other requests than it did when it was recorded.
    effects: Option<bool>,
}

/// A primitive, as a model is offered it.
pub struct Tool {
    pub name: &'static str,
    pub description: String,
    pub parameters: Value,
}

pub struct Entry {
    name: &'static str,
    element: Element,
    is_tool: bool,
    enters: Option<&'static str>,
    holds_actions: bool,
    advice_on_unknown_argument: Option<&'static str>,
    parse: fn(&Value) -> Result<Box<dyn AnyPrimitive>, String>,
    field_names: fn() -> &'static [&'static str],
    schema: fn() -> Value,
    declare: fn() -> String,
    declare_dependencies: fn(Declarations) -> Declarations,
}

impl Entry {
    pub const fn of<P: Primitive>() -> Self {
        Self {
            name: P::NAME,
            element: P::ELEMENT,
            is_tool: P::IS_TOOL,
            enters: P::ENTERS,
            holds_actions: P::HOLDS_ACTIONS,
            advice_on_unknown_argument: P::ADVICE_ON_UNKNOWN_ARGUMENT,
            parse: |args| Ok(Box::new(json::decode::<P>(args)?)),
            field_names: keys_of::<P>,
            schema: schema_of::<P>,
            declare: Declarations::inline::<P>,
            declare_dependencies: Declarations::with_dependencies_of::<P>,
        }
    }

    fn tool(&self) -> Tool {
        let mut schema = (self.schema)();
        let element = (self.element != Element::None).then(schema_of::<ElementArguments>);
        let parts = element.into_iter().chain([schema.clone(), schema_of::<SharedArguments>()]);
        let properties = parts.filter_map(|part| part["properties"].as_object().cloned()).flatten();
        let locator = (self.element == Element::Required).then(|| json!("locator"));
        let required: Value =
            locator.into_iter().chain(schema["required"].as_array().cloned().unwrap_or_default()).collect();
        let parameters = json!({ "type": "object", "properties": properties.collect::<Value>(), "required": required });
        let description = schema["description"].take().as_str().unwrap_or_default().replace('\n', " ");
        Tool { name: self.name, description, parameters }
    }

    fn refuse_unknown_arguments(&self, args: &Value) -> Result<(), Failure> {
        const COMMON: [&str; 7] = ["locator", "scope", "timeout_ms", "dialog", "effects", "record", "description"];
        let own = (self.field_names)();
        let given = args.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        for key in given.map(|(key, _)| key.as_str()).filter(|key| !COMMON.contains(key) && !own.contains(key)) {
            let absent = COMMON.iter().chain(own).copied().filter(|known| args[known].is_null());
            let guess = nearest(key, absent).map(|meant| format!("did you mean `{meant}`?"));
            if let Some(advice) = self.advice_on_unknown_argument.or(guess.as_deref()) {
                return Err(bad_arguments(format!("`{}` has no `{}`; {advice}", self.name, clip(key, 60))));
            }
        }
        Ok(())
    }

    fn typescript(&self) -> String {
        let element = match self.element {
            Element::None => "",
            Element::Optional => " & ElementArguments",
            Element::Required => " & ElementArguments & { locator: Locator }",
        };
        let own = Some((self.declare)()).filter(|own| own.contains(':')).map(|own| format!(" & {own}"));
        format!("\n  | {{ op: \"{}\" }}{element}{} & SharedArguments", self.name, own.unwrap_or_default())
    }
}

/// In the plain dialect that every vendor reads: no references, and no `null` for what may be left out.
fn schema_of<T: JsonSchema>() -> Value {
    let simplify = |schema: &mut Schema| {
        for key in ["default", "format", "maximum", "minimum", "title", "additionalProperties"] {
            schema.remove(key);
        }
        if let Some(Value::Array(values)) = schema.get_mut("enum") {
            values.retain(|value| !value.is_null());
        }
        if let Some(kind) = schema.get_mut("type").filter(|kind| kind.is_array()) {
            *kind = kind[0].take();
        }
    };
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>().to_value()
}

fn bad_arguments(why: impl AsRef<str>) -> Failure {
    Class::InvalidCommand.because(format!("Bad arguments: {}", clip(why.as_ref(), 500)))
}

/// What a written action is read with.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub placeholders: &'a Placeholders,
    pub profile: Option<&'a Profile>,
    pub casebook: &'a Casebook,
    /// Set in a run on another deployment.
    pub rebase: Option<&'a Rebase>,
    pub library: &'a Library,
}

impl<'a> Reading<'a> {
    pub fn within(self, used: &'a UsedTest) -> Self {
        Self { placeholders: &used.placeholders, casebook: &used.casebook, library: &used.library, ..self }
    }
}

pub fn target_of(written: &SavedAction) -> Target {
    let element = json::decode::<ElementArguments>(&written.args).ok();
    element.map(|it| Target::new(it.scope.unwrap_or_default(), it.locator)).unwrap_or_default()
}

fn step_count(action: &Action) -> usize {
    1 + action.nested.iter().map(step_count).sum::<usize>()
}

fn holds_secret(action: &Action) -> bool {
    action.has_secret || action.nested.iter().any(holds_secret)
}

fn names_variable(args: &mut Value) -> bool {
    let mut is_found = false;
    json::edit_strings(args, &mut |text| is_found |= text.contains("{{var."));
    is_found
}

pub struct Catalog(pub(super) &'static [Entry]);

impl Catalog {
    pub fn tools(&self) -> Vec<Tool> {
        self.0.iter().filter(|entry| entry.is_tool).map(Entry::tool).collect()
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.find(name).is_ok_and(|entry| entry.is_tool)
    }

    /// A written step in a sentence. What it types is shown, so its secrets must have their names already.
    pub(crate) fn words(&self, written: &SavedAction) -> String {
        let Ok(entry) = self.find(&written.primitive) else { return written.primitive.clone() };
        let target = target_of(written);
        let words = (entry.parse)(&written.args).map_or_else(|_| entry.name.into(), |it| it.words_in_full(&target));
        let mut letters = written.description.as_ref().unwrap_or(&words).chars();
        let sentence: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        clip(&sentence, 200).into()
    }

    /// A written step as its result would name it, which leaves out what it types.
    pub(crate) fn title(&self, written: &SavedAction) -> String {
        let primitive = self.find(&written.primitive).ok().and_then(|entry| (entry.parse)(&written.args).ok());
        primitive.map_or_else(|| written.primitive.clone(), |it| it.words(&target_of(written)))
    }

    /// Whether a step with these arguments leaves the page as it is, and is not recorded.
    pub fn only_looks(&self, name: &str, args: &Value) -> bool {
        let primitive = self.find(name).ok().and_then(|entry| (entry.parse)(args).ok());
        primitive.is_some_and(|primitive| primitive.traits().role == Role::Looks)
    }

    /// Adds `Command`, the type of a line of input.
    pub fn declare(&self, declarations: Declarations) -> Declarations {
        let shared = declarations.with::<ElementArguments>().with::<SharedArguments>();
        let all = self.0.iter().fold(shared, |all, entry| (entry.declare_dependencies)(all));
        let steps: String = self.0.iter().map(Entry::typescript).collect();
        all.with_alias("Command", &format!("{{ op: \"continue\" }} | {{ op: \"abort\", reason?: string }}{steps}"))
    }

    /// The text that a written step enters, if it is of a kind that enters one.
    pub(crate) fn entered<'a>(&self, primitive: &str, args: &'a mut Value) -> Option<&'a mut String> {
        let key = self.find(primitive).ok()?.enters?;
        if let Value::String(text) = args.get_mut(key)? { Some(text) } else { None }
    }

    fn find(&self, name: &str) -> Result<&Entry, Failure> {
        self.0.iter().find(|entry| entry.name == name).ok_or_else(|| {
            let names: Vec<_> = self.0.iter().map(|entry| entry.name).collect();
            let detail = format!("There is no primitive {:?}; there are {}", clip(name, 60), names.join(", "));
            Class::PrimitiveNotImplemented.because(detail)
        })
    }

    fn prepare_used(&self, used: &UsedTest, reading: &Reading) -> Result<Vec<Action>, Failure> {
        let (reading, mut actions, mut count) = (reading.within(used), Vec::new(), 0);
        for (line, stored) in &used.actions {
            let flaw = |why: String| Class::InvalidCommand.because(Flaw::at(*line, why).in_file(&used.path));
            let action = self.prepare(stored.read(), &reading).map_err(|failure| flaw(failure.detail))?;
            count += step_count(&action);
            if count > MOST_USED_STEPS {
                return Err(flaw(format!("a `use` may run {MOST_USED_STEPS} steps")));
            }
            actions.push(action);
        }
        used.placeholders.ensure_filled().map(|()| actions)
    }

    pub(crate) fn prepare(&self, mut written: SavedAction, reading: &Reading) -> Result<Action, Failure> {
        let Reading { placeholders, profile, casebook, rebase, library } = *reading;
        let entry = self.find(&written.primitive)?;
        let mut evidence = casebook.evidence_for(&written).map_err(bad_arguments)?;
        let varying = evidence.as_mut().filter(|_| casebook.varies);
        let varies = !entry.holds_actions && (varying.is_some() || names_variable(&mut written.args));
        varying.into_iter().for_each(|evidence| fill_evidence(evidence, &placeholders.variables));
        let as_written = varies.then(|| written.clone().into());
        if let Some(rebase) = rebase.filter(|_| !entry.holds_actions) {
            json::edit_strings(&mut written.args, &mut |text| rebase.apply(text));
            written.secret_origin.iter_mut().for_each(|origin| rebase.apply(origin));
        }
        let filled =
            (!entry.holds_actions).then(|| placeholders.fill_so_far(&mut written.args, profile, str::to_owned));
        let Filled { has_secret, unready } = filled.transpose()?.unwrap_or_default();
        entry.refuse_unknown_arguments(&written.args)?;
        let named = |why: String| bad_arguments(format!("`{}`: {why}", entry.name));
        let primitive = (entry.parse)(&written.args).map_err(named)?;
        let ElementArguments { locator, scope } = json::decode(&written.args).map_err(bad_arguments)?;
        let SharedArguments { timeout_ms, dialog, effects } = json::decode(&written.args).map_err(bad_arguments)?;
        if locator.is_none() && entry.element == Element::Required {
            return Err(named("missing field `locator`".into()));
        }
        primitive.validate(locator.is_some()).map_err(named)?;

        let mut traits = primitive.traits();
        traits.purpose.take_if(|_| locator.is_none());
        let routes = traits.purpose.zip(locator.as_ref()).map(|(purpose, it)| derived_routes(it, purpose));
        let timeout =
            written.opts.and_then(|opts| opts.timeout_ms).or(timeout_ms).map(|ms| Duration::from_millis(ms.into()));
        let nested = primitive.nested(timeout).into_iter().map(|mut inner| {
            inner.secret_origin = inner.secret_origin.or_else(|| written.secret_origin.clone());
            self.prepare(inner, reading)
        });
        let used = primitive.used_file().map(|file| library.open(file, placeholders, rebase));
        let used = used.transpose().map_err(named)?;
        let nested = used.as_ref().map_or_else(|| nested.collect(), |used| self.prepare_used(used, reading))?;
        let has_secret = has_secret || used.is_some() && nested.iter().any(holds_secret);
        Ok(Action {
            name: entry.name,
            nested,
            used,
            written: as_written,
            unready,
            primitive,
            traits,
            target: Target::new(scope.unwrap_or_default(), locator),
            timeout,
            dialog: dialog.unwrap_or_default(),
            evidence,
            routes: routes.unwrap_or_default(),
            checks_effects: effects != Some(false),
            has_secret,
            secret_origin: written.secret_origin.or_else(|| has_secret.then(|| placeholders.base_origin())),
        })
    }
}
