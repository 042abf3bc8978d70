use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;
use std::{borrow::Cow, fmt};
use ts_rs::TS;

// In the order that healing tries them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum By {
    Testid,
    Role,
    Label,
    Placeholder,
    Text,
    Css,
}

// A misspelt option is refused: without it, the locator might match another element.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct LocatorOptions {
    pub name: Option<String>,
    pub exact: Option<bool>,
    pub checked: Option<bool>,
    pub disabled: Option<bool>,
    pub expanded: Option<bool>,
    pub level: Option<u8>,
    pub pressed: Option<bool>,
    pub selected: Option<bool>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema, TS)]
#[serde(from = "WrittenLocator")]
#[ts(optional_fields)]
pub struct Locator {
    pub by: By,
    pub value: String,
    pub options: Option<LocatorOptions>,
    pub index: Option<u32>,
}

// An option that stands beside `by` counts too: left out, it would let another element match.
#[derive(Deserialize, JsonSchema)]
struct WrittenLocator {
    by: By,
    #[serde(deserialize_with = "not_blank")]
    value: String,
    options: Option<LocatorOptions>,
    /// Which of several matches, from 0.
    index: Option<u32>,
    #[serde(flatten)]
    #[schemars(skip)]
    beside: LocatorOptions,
}

impl From<WrittenLocator> for Locator {
    fn from(WrittenLocator { by, value, options, index, beside }: WrittenLocator) -> Self {
        if beside == LocatorOptions::default() {
            return Self { by, value, options, index };
        }
        let own = options.unwrap_or_default();
        let options = LocatorOptions {
            name: own.name.or(beside.name),
            exact: own.exact.or(beside.exact),
            checked: own.checked.or(beside.checked),
            disabled: own.disabled.or(beside.disabled),
            expanded: own.expanded.or(beside.expanded),
            level: own.level.or(beside.level),
            pressed: own.pressed.or(beside.pressed),
            selected: own.selected.or(beside.selected),
        };
        Self { by, value, options: Some(options), index }
    }
}

fn not_blank<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    Some(String::deserialize(source)?)
        .filter(|text| !text.trim().is_empty())
        .ok_or_else(|| D::Error::custom("is empty"))
}

/// One link of a search: a role's name or a locator.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(untagged)]
pub enum Part {
    Role(String),
    Locator(Locator),
}

/// Where to search, from outer to inner.
#[derive(Clone, Debug, Default, PartialEq, TS)]
pub struct Scope(#[ts(type = "string | Locator | Array<string | Locator>")] Vec<Part>);

/// A model is offered the one form that every vendor's dialect of JSON Schema can express.
impl JsonSchema for Scope {
    fn schema_name() -> Cow<'static, str> {
        "Scope".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Locator::json_schema(generator)
    }
}

impl<'de> Deserialize<'de> for Scope {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let part = |value| match value {
            Value::String(role) => Ok(Part::Role(role.to_lowercase())),
            locator => kit_util::json::decode(locator).map(Part::Locator).map_err(D::Error::custom),
        };
        match Value::deserialize(source)? {
            Value::Null => Ok(Self::default()),
            Value::Array(parts) => parts.into_iter().map(part).collect::<Result<_, _>>().map(Self),
            one => Ok(Self(vec![part(one)?])),
        }
    }
}

/// The way to one element: its scopes, then its locator. The empty way leads to the page's body.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target(pub(crate) Vec<Part>);

impl Target {
    pub fn new(Scope(mut parts): Scope, locator: Option<Locator>) -> Self {
        parts.extend(locator.map(Part::Locator));
        Self(parts)
    }

    /// Another element in the same scope.
    pub fn beside(&self, locator: Locator) -> Self {
        let scope = self.0.split_last().map_or(&[][..], |(_, scope)| scope);
        Self([scope, &[Part::Locator(locator)]].concat())
    }

    /// The last link, if it is a locator.
    pub fn locator(&self) -> Option<&Locator> {
        if let Part::Locator(locator) = self.0.last()? { Some(locator) } else { None }
    }

    /// The way as far as the part at `index`.
    pub(crate) fn up_to(&self, index: usize) -> Self {
        Self(self.0.iter().take(index + 1).cloned().collect())
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Role(role) => f.write_str(role),
            Self::Locator(locator) => locator.fmt(f),
        }
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { by, value, options, index } = self;
        match (by, options.as_ref().and_then(|options| options.name.as_ref())) {
            (By::Role, Some(name)) => write!(f, "{value} {name:?}")?,
            (By::Role, None) => write!(f, "role {value}")?,
            _ => write!(f, "{} {value:?}", format!("{by:?}").to_lowercase())?,
        }
        index.map_or(Ok(()), |index| write!(f, " at index {index}"))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inner_first: Vec<_> = self.0.iter().rev().map(Part::to_string).collect();
        if inner_first.is_empty() { f.write_str("the page") } else { f.write_str(&inner_first.join(" in ")) }
    }
}

impl Locator {
    /// The part of a name or a text that it goes by.
    pub(crate) fn text(&self) -> Option<&str> {
        match self.by {
            By::Label | By::Placeholder | By::Text => Some(&self.value),
            By::Role | By::Testid | By::Css => self.options.as_ref()?.name.as_deref(),
        }
    }

    pub(crate) fn is_positional(&self) -> bool {
        let has_position = [":nth-", ":first-", ":last-", "nth="].iter().any(|form| self.value.contains(form));
        self.index.is_some() || self.by == By::Css && has_position
    }

    /// Whether it names its element by a test id, an id, a class or an attribute.
    pub(crate) fn goes_by_mark(&self) -> bool {
        let names_mark = self.by == By::Testid || self.by == By::Css && self.value.contains(['#', '.', '[']);
        names_mark && !self.is_positional() && !self.value.contains(|c: char| c.is_ascii_digit())
    }

    /// Whether it asks for no id or attribute of the element itself, only for its tag and classes.
    pub(crate) fn goes_by_class(&self) -> bool {
        self.by == By::Css && self.value.rsplit([' ', '>']).next().is_some_and(|last| !last.contains(['#', ']']))
    }

    /// Whether it says itself what a wait is to prove, as a text or `.saved` does.
    pub(crate) fn is_assertion(&self) -> bool {
        let is_bare_id = |id: &str| id.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
        self.by == By::Text || self.by == By::Css && !self.value.strip_prefix('#').is_some_and(is_bare_id)
    }

    /// Whether it demands a state, as in "the checked box", which no other element may be taken to have.
    pub(crate) fn demands_state(&self) -> bool {
        let without_state = |it: &LocatorOptions| LocatorOptions {
            name: it.name.clone(),
            exact: it.exact,
            level: it.level,
            ..Default::default()
        };
        self.options.as_ref().is_some_and(|options| *options != without_state(options))
    }
}
