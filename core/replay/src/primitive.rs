//! The primitives and their arguments.

use crate::{
    action::{Branch, walk},
    question::Question,
};
use kit_browser::{
    Choice, Chord, Class, Click, DialogAnswer, Failure, ImageType, Locator, Presence, Purpose, Scope, Shot, Target,
    UrlPattern,
};
use kit_common::{json, text::clip};
use serde::{
    Deserialize, Deserializer,
    de::Error,
    de::value::{MapAccessDeserializer, MapDeserializer},
};
use serde_json::Value;
use std::{fmt, iter, path::PathBuf, time::Duration};

const NAMES: &str = "click, fill, type, press, select, check_box, hover, upload, wait_until, evaluate, navigate, branch, check, see, extract, \
    snapshot, url, page_errors, screenshot";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Click(Click),
    Fill {
        value: String,
    },
    Type {
        text: String,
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
    PageErrors {
        clear: Option<bool>,
    },
    Screenshot(Screenshot),
    #[serde(skip)]
    Ask(Question),
    #[serde(skip)]
    Branch(Box<Branch>),
}

#[derive(Debug, Deserialize)]
pub struct Screenshot {
    pub path: PathBuf,
    #[serde(flatten)]
    pub options: Shot,
}

impl Screenshot {
    /// The extension must be an image's, so that no other kind of file is ever overwritten.
    fn check(&mut self) -> Result<(), String> {
        let extension = self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let implied: ImageType =
            json::decode(Value::from(extension)).map_err(|_| "`path` must end in .png, .jpg or .jpeg")?;
        self.options.r#type.get_or_insert(implied);
        self.options
            .quality
            .filter(|quality| *quality > 100)
            .map_or(Ok(()), |_| Err("`quality` is from 0 to 100".into()))
    }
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
    record: Option<bool>,
}

#[derive(Debug)]
pub struct Primitive {
    pub op: Op,
    /// The page itself when there is no locator.
    pub target: Target,
    has_locator: bool,
    pub timeout: Option<Duration>,
    pub interval: Option<Duration>,
    pub dialog: DialogAnswer,
    /// Whether a recording keeps it, if it passes.
    pub is_recorded: bool,
}

impl Primitive {
    pub fn of(op: Op) -> Self {
        Self {
            op,
            target: Target::default(),
            has_locator: false,
            timeout: None,
            interval: None,
            dialog: DialogAnswer::default(),
            is_recorded: true,
        }
    }

    pub fn parse(name: &str, args: &Value) -> Result<Self, Failure> {
        if !NAMES.split(", ").any(|known| known == name) {
            let detail = format!("There is no primitive {:?}; there are {NAMES}", clip(name, 60));
            return Err(Class::PrimitiveNotImplemented.because(detail));
        }
        let invalid = |why: String| Class::InvalidCommand.because(format!("Bad arguments: {}", clip(&why, 500)));
        let tagged = MapDeserializer::<_, serde_json::Error>::new(iter::once((name, args)));
        let (tagged, is_question) = (MapAccessDeserializer::new(tagged), ["check", "see", "extract"].contains(&name));
        let mut op: Op =
            if is_question { json::decode(tagged).map(Op::Ask) } else { json::decode(tagged) }.map_err(invalid)?;
        if let Op::Screenshot(shot) = &mut op {
            shot.check().map_err(invalid)?;
        }
        let Shared { locator, scope, timeout_ms, interval_ms, dialog, record } = json::decode(args).map_err(invalid)?;
        if locator.is_none() && op.needs_locator() {
            return Err(invalid(format!("`{name}`: missing field `locator`")));
        }
        let duration = |ms: u32| Duration::from_millis(ms.into());
        Ok(Self {
            is_recorded: match op {
                Op::Snapshot {} | Op::Url {} | Op::PageErrors { .. } | Op::Screenshot(_) => false,
                // A recording should replay with nobody there to ask.
                Op::Ask(_) => record == Some(true),
                _ => true,
            },
            has_locator: locator.is_some(),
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

    /// What its element is wanted for, if that is something that healing may serve.
    pub fn purpose(&self) -> Option<Purpose> {
        let purpose = match self.op {
            Op::Click(_) | Op::Hover {} | Op::Press { .. } | Op::Type { .. } => Purpose::Point,
            Op::Fill { .. } => Purpose::Type,
            Op::Select { .. } => Purpose::Choose,
            Op::CheckBox { .. } => Purpose::Toggle,
            Op::Upload { .. } => Purpose::Upload,
            Op::WaitUntil(Wait::Element(Presence::Visible | Presence::Attached)) => Purpose::Wait,
            _ => return None,
        };
        self.has_locator.then_some(purpose)
    }

    /// The element, if the pointer goes to it.
    pub fn pointer_target(&self) -> Option<&Target> {
        matches!(self.op, Op::Click(_) | Op::Hover {} | Op::CheckBox { .. }).then_some(&self.target)
    }
}

/// For live commands. An argument that is ignored would record a wait that proves less than its author meant.
pub fn refuse_unknown_conditions(name: &str, args: &mut Value) -> Result<(), Failure> {
    const KNOWN: [&str; 9] = ["kind", "locator", "scope", "url", "js", "timeout_ms", "interval_ms", "dialog", "record"];
    let mut unknown = Vec::new();
    walk(name, args, &mut |name, args| {
        let given = args.as_object().filter(|_| name == "wait_until").into_iter().flatten();
        unknown
            .extend(given.filter(|(key, it)| !it.is_null() && !KNOWN.contains(&&***key)).map(|(key, _)| key.clone()));
    });
    let Some(key) = unknown.first() else { return Ok(()) };
    let advice = "a text or a state to wait for belongs in the locator";
    Err(Class::InvalidCommand.because(format!("Bad arguments: `wait_until` has no `{}`; {advice}", clip(key, 60))))
}

impl Op {
    fn needs_locator(&self) -> bool {
        match self {
            Self::WaitUntil(wait) => matches!(wait, Wait::Element(_)),
            Self::Click(_)
            | Self::Fill { .. }
            | Self::Select { .. }
            | Self::CheckBox { .. }
            | Self::Hover {}
            | Self::Upload { .. } => true,
            _ => false,
        }
    }
}

/// For a person watching. What is typed is left out, as it may be a password.
impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = &self.target;
        match &self.op {
            Op::Click(_) => write!(f, "click {target}"),
            Op::Fill { .. } => write!(f, "fill {target}"),
            Op::Press { key } => write!(f, "press {} on {target}", key.label()),
            Op::Type { .. } => write!(f, "type into {target}"),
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
            Op::PageErrors { .. } => write!(f, "page errors"),
            Op::Screenshot(_) => write!(f, "screenshot of {target}"),
            Op::Ask(Question::Check { assertion }) => write!(f, "check that {assertion}"),
            Op::Ask(Question::See { question }) => write!(f, "see: {question}"),
            Op::Ask(Question::Extract { .. }) => write!(f, "extract data"),
            Op::Branch(branch) => write!(f, "branch on: {}", branch.condition.primitive),
        }
    }
}
