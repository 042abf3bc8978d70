//! All that follows from the list of primitives: parsing, the tools that a model is offered, and TypeScript types.

use super::definition::{Action, AnyPrimitive, Element, Primitive, Role};
use crate::secrets::{Placeholders, Profile};
use kit_browser::{Class, DialogAnswer, Failure, Ladder, Locator, Scope, Target, Trace};
use kit_testfile::SavedAction;
use kit_util::{json, text::clip, typescript::Declarations};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use ts_rs::TS;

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
    parse: fn(&Value) -> Result<Box<dyn AnyPrimitive>, String>,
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
            parse: |args| Ok(Box::new(json::decode::<P>(args)?)),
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

pub struct Catalog(pub(super) &'static [Entry]);

impl Catalog {
    pub fn tools(&self) -> Vec<Tool> {
        self.0.iter().filter(|entry| entry.is_tool).map(Entry::tool).collect()
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.find(name).is_ok_and(|entry| entry.is_tool)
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

    pub(crate) fn prepare(
        &self,
        mut written: SavedAction,
        placeholders: &Placeholders,
        profile: Option<&Profile>,
    ) -> Result<Action, Failure> {
        let entry = self.find(&written.primitive)?;
        let has_secret = !entry.holds_actions && placeholders.fill(&mut written.args, profile, str::to_owned)?;
        let named = |why: String| bad_arguments(format!("`{}`: {why}", entry.name));
        let primitive = (entry.parse)(&written.args).map_err(named)?;
        let ElementArguments { locator, scope } = json::decode(&written.args).map_err(bad_arguments)?;
        let SharedArguments { timeout_ms, dialog } = json::decode(&written.args).map_err(bad_arguments)?;
        if locator.is_none() && entry.element == Element::Required {
            return Err(named("missing field `locator`".into()));
        }
        primitive.validate(locator.is_some()).map_err(named)?;

        let mut traits = primitive.traits();
        traits.purpose.take_if(|_| locator.is_none());
        let trace = recorded_trace(&written).map_err(bad_arguments)?;
        let ladder = traits.purpose.zip(locator.as_ref()).and_then(|(purpose, it)| Ladder::new(it, trace, purpose));
        let timeout =
            written.opts.and_then(|opts| opts.timeout_ms).or(timeout_ms).map(|ms| Duration::from_millis(ms.into()));
        let nested = primitive.nested(timeout).into_iter().map(|mut inner| {
            inner.secret_origin = inner.secret_origin.or_else(|| written.secret_origin.clone());
            self.prepare(inner, placeholders, profile)
        });
        Ok(Action {
            name: entry.name,
            nested: nested.collect::<Result<_, _>>()?,
            primitive,
            traits,
            target: Target::new(scope.unwrap_or_default(), locator),
            timeout,
            dialog: dialog.unwrap_or_default(),
            ladder,
            has_secret,
            secret_origin: written.secret_origin.or_else(|| has_secret.then(|| placeholders.base_origin())),
        })
    }
}

fn recorded_trace(written: &SavedAction) -> Result<Option<Trace>, String> {
    let fallbacks = written.fallbacks.as_ref().map(json::decode).transpose()?;
    let target = written.target.as_ref().map(json::decode).transpose()?;
    Ok((fallbacks.is_some() || target.is_some()).then(|| Trace { fallbacks: fallbacks.unwrap_or_default(), target }))
}
