//! The primitives and their arguments.

use kit_browser::{Choice, Chord, Class, Click, DialogAnswer, Failure, Locator, Presence, Scope, Target, UrlPattern};
use kit_common::{json, text::clip};
use serde::{
    Deserialize, Deserializer,
    de::Error,
    de::value::{MapAccessDeserializer, MapDeserializer},
};
use serde_json::Value;
use std::{fmt, iter, path::PathBuf, time::Duration};

const NAMES: &str =
    "click, fill, press, select, check_box, hover, upload, wait_until, evaluate, navigate, snapshot, url";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Click(Click),
    Fill {
        value: String,
    },
    Press {
        key: Chord,
    },
    Select {
        #[serde(deserialize_with = "one_or_many")]
        value: Vec<Choice>,
    },
    CheckBox {
        checked: bool,
    },
    Hover {},
    Upload {
        #[serde(deserialize_with = "one_or_many")]
        files: Vec<PathBuf>,
    },
    WaitUntil(Wait),
    Evaluate {
        js: String,
    },
    Navigate {
        url: String,
    },
    Snapshot {},
    Url {},
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "WaitArguments")]
pub enum Wait {
    Element(Presence),
    Url(UrlPattern),
    NetworkIdle,
    Custom(String),
}

#[derive(Deserialize)]
struct WaitArguments {
    kind: WaitKind,
    url: Option<UrlPattern>,
    js: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WaitKind {
    Visible,
    Hidden,
    Attached,
    Detached,
    Url,
    NetworkIdle,
    #[serde(alias = "js")]
    Custom,
}

impl TryFrom<WaitArguments> for Wait {
    type Error = &'static str;

    fn try_from(WaitArguments { kind, url, js }: WaitArguments) -> Result<Self, Self::Error> {
        Ok(match kind {
            WaitKind::Visible => Self::Element(Presence::Visible),
            WaitKind::Hidden => Self::Element(Presence::Hidden),
            WaitKind::Attached => Self::Element(Presence::Attached),
            WaitKind::Detached => Self::Element(Presence::Detached),
            WaitKind::Url => Self::Url(url.ok_or("missing field `url`")?),
            WaitKind::NetworkIdle => Self::NetworkIdle,
            WaitKind::Custom => Self::Custom(js.ok_or("missing field `js`")?),
        })
    }
}

fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(source: D) -> Result<Vec<T>, D::Error> {
    let value = Value::deserialize(source)?;
    Vec::deserialize(if value.is_array() { value } else { Value::Array(vec![value]) }).map_err(D::Error::custom)
}

/// The arguments that any primitive may have.
#[derive(Deserialize)]
struct Shared {
    locator: Option<Locator>,
    #[serde(default)]
    scope: Scope,
    timeout_ms: Option<u32>,
    interval_ms: Option<u32>,
    dialog: Option<DialogAnswer>,
}

#[derive(Debug)]
pub struct Primitive {
    pub op: Op,
    /// The page itself when there is no locator.
    pub target: Target,
    pub timeout: Option<Duration>,
    pub interval: Option<Duration>,
    pub dialog: DialogAnswer,
}

impl Primitive {
    pub fn parse(name: &str, args: &Value) -> Result<Self, Failure> {
        if !NAMES.split(", ").any(|known| known == name) {
            let detail = format!("There is no primitive {:?}; there are {NAMES}", clip(name, 60));
            return Err(Class::PrimitiveNotImplemented.because(detail));
        }
        let invalid = |why: String| Class::InvalidCommand.because(format!("Bad arguments: {}", clip(&why, 500)));
        let tagged = MapDeserializer::<_, serde_json::Error>::new(iter::once((name, args)));
        let op: Op = json::decode(MapAccessDeserializer::new(tagged)).map_err(invalid)?;
        let Shared { locator, scope, timeout_ms, interval_ms, dialog } = json::decode(args).map_err(invalid)?;
        if locator.is_none() && op.needs_locator() {
            return Err(invalid(format!("`{name}`: missing field `locator`")));
        }
        let duration = |ms: u32| Duration::from_millis(ms.into());
        Ok(Self {
            op,
            target: Target::new(scope, locator),
            timeout: timeout_ms.map(duration),
            interval: interval_ms.map(duration),
            dialog: dialog.unwrap_or_default(),
        })
    }

    pub fn named_target(&self) -> Option<&Target> {
        (self.target != Target::default()).then_some(&self.target)
    }

    /// The element, if the pointer goes to it.
    pub fn pointer_target(&self) -> Option<&Target> {
        matches!(self.op, Op::Click(_) | Op::Hover {} | Op::CheckBox { .. }).then_some(&self.target)
    }
}

impl Op {
    fn needs_locator(&self) -> bool {
        match self {
            Self::WaitUntil(wait) => matches!(wait, Wait::Element(_)),
            Self::Press { .. } | Self::Evaluate { .. } | Self::Navigate { .. } | Self::Snapshot {} | Self::Url {} => {
                false
            }
            _ => true,
        }
    }

    pub fn is_recorded(&self) -> bool {
        !matches!(self, Self::Snapshot {} | Self::Url {})
    }
}

/// For a person watching. What is typed is left out, as it may be a password.
impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = &self.target;
        match &self.op {
            Op::Click(_) => write!(f, "click {target}"),
            Op::Fill { .. } => write!(f, "fill {target}"),
            Op::Press { key } => write!(f, "press {key} on {target}"),
            Op::Select { .. } => write!(f, "select in {target}"),
            Op::CheckBox { checked } => write!(f, "{} {target}", if *checked { "check" } else { "uncheck" }),
            Op::Hover {} => write!(f, "hover over {target}"),
            Op::Upload { .. } => write!(f, "upload to {target}"),
            Op::WaitUntil(Wait::Element(presence)) => {
                write!(f, "wait until {target} is {}", format!("{presence:?}").to_lowercase())
            }
            Op::WaitUntil(Wait::Url(pattern)) => write!(f, "wait until the address matches {pattern}"),
            Op::WaitUntil(Wait::NetworkIdle) => write!(f, "wait until the network is idle"),
            Op::WaitUntil(Wait::Custom(js)) => write!(f, "wait until {js}"),
            Op::Evaluate { js } => write!(f, "evaluate {js}"),
            Op::Navigate { url } => write!(f, "navigate to {url}"),
            Op::Snapshot {} => write!(f, "snapshot of {target}"),
            Op::Url {} => write!(f, "url"),
        }
    }
}
