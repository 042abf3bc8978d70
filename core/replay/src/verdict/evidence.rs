//! The evidence of one step, as a test file has it.

use super::requests::is_write;
use kit_browser::{Identity, Locator, from_release_0_1};
use kit_testfile::{Flaw, Records, SavedAction, placeholder};
use kit_util::json;
use serde::{Deserialize, Serialize};
use std::fmt;

const PAGE_MS: u64 = 200;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[serde_with::apply(_ => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct StepEvidence {
    pub identity: Option<Identity>,
    /// That of the element that a drag ended on.
    pub to: Option<Identity>,
    /// None where they are unknown, which is not the same as there being none.
    pub effects: Option<Vec<Effect>>,
    pub ready: Readiness,
    /// What the page showed while the element was absent.
    pub surroundings: Vec<String>,
    pub gave_true: bool,
}

#[serde_with::apply(_ => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct TestEvidence {
    /// Polls, and requests that no step caused.
    pub background: Vec<String>,
}

impl StepEvidence {
    /// False for what was made from a file of 0.1.0, which knows an element and nothing more.
    pub fn is_whole(&self) -> bool {
        self.identity.as_ref().is_none_or(|identity| !identity.place.is_empty())
    }
}

/// A request that followed a step.
#[serde_with::apply(bool => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Effect {
    pub request: String,
    pub status: StatusClass,
    /// Whether it loaded a page.
    pub page: bool,
    /// A write that need not come again: the page or view that the step led to sent it, a timer of the page's load did,
    /// or its body showed that it only reads.
    pub indirect: bool,
    /// Whether the next step began before it had ended.
    pub late: bool,
    /// How long after the step it began.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after_ms: u32,
    /// The fields whose typed text it held.
    #[serde(default, skip_serializing_if = "is_default")]
    pub carries: Vec<String>,
}

impl Effect {
    pub fn is_write(&self) -> bool {
        self.request.split(' ').next().is_some_and(is_write)
    }

    /// Whether it is a write of the page that the step acted on.
    pub fn is_own_write(&self) -> bool {
        self.is_write() && !self.indirect
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Deserialize, Serialize)]
pub enum StatusClass {
    #[serde(rename = "2xx")]
    Success,
    #[serde(rename = "3xx")]
    Redirect,
    #[serde(rename = "4xx")]
    Refusal,
    #[serde(rename = "5xx")]
    Fault,
    #[serde(rename = "none")]
    NoAnswer,
}

impl StatusClass {
    pub fn of(status: Option<u16>) -> Self {
        match status {
            Some(..300) => Self::Success,
            Some(300..400) => Self::Redirect,
            Some(400..500) => Self::Refusal,
            Some(_) => Self::Fault,
            None => Self::NoAnswer,
        }
    }

    pub fn is_good(self) -> bool {
        self <= Self::Redirect
    }
}

impl fmt::Display for StatusClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What had finished between the previous step's start and this one's.
#[serde_with::apply(_ => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Readiness {
    pub requests: Vec<String>,
    /// How long after the previous step the last of them began.
    pub after_ms: u32,
    /// Timers that input had started, up to this delay.
    pub timers_ms: u32,
}

/// All the evidence of one test.
#[derive(Default)]
pub struct Casebook {
    records: Records,
    /// Every request that the recording made, whatever caused it.
    pub known_requests: Vec<String>,
    pub background: Vec<String>,
    pub has_timers: bool,
    /// Roughly how long its steps waited for pages, requests and timers.
    pub waits_ms: u64,
    /// Whether any of it holds `{{unique}}` or a stored value.
    pub varies: bool,
    has_borrowed: bool,
}

impl Casebook {
    pub fn read(records: Records) -> Result<Self, Flaw> {
        let mut casebook = Self::default();
        for (id, line, text) in records.iter() {
            let flaw = |error: json::SyntaxError| Flaw::at(line + error.line - 1, error);
            if id == Records::OF_TEST {
                casebook.background = json::parse::<TestEvidence>(text).map_err(flaw)?.background;
                continue;
            }
            let StepEvidence { effects, ready, .. } = json::parse(text).map_err(flaw)?;
            casebook.varies |= placeholder::varies(text);
            let pages = effects.iter().flatten().filter(|effect| effect.page).count() as u64;
            casebook.waits_ms += pages * PAGE_MS + u64::from(ready.after_ms.max(ready.timers_ms));
            casebook.has_timers |= ready.timers_ms > 0;
            casebook.known_requests.extend(effects.into_iter().flatten().map(|it| it.request).chain(ready.requests));
        }
        casebook.known_requests.extend(casebook.background.clone());
        casebook.known_requests.sort();
        casebook.known_requests.dedup();
        Ok(Self { records, ..casebook })
    }

    /// Takes in what a file that this test uses knows of the app.
    pub fn learn_from(&mut self, used: &Self) {
        self.known_requests.extend_from_slice(&used.known_requests);
        self.background.extend_from_slice(&used.background);
        self.waits_ms += used.waits_ms;
        self.has_timers |= used.has_timers;
        self.has_borrowed |= !used.is_empty();
    }

    pub fn is_empty(&self) -> bool {
        !self.has_borrowed && self.records.iter().next().is_none()
    }

    /// `written` must be as the file has it: with its placeholders, and at the address where it was recorded.
    pub fn evidence_for(&self, written: &SavedAction) -> Result<Option<StepEvidence>, String> {
        if let Some(text) = self.records.of(written) {
            return json::parse(text).map_err(|error| error.problem);
        }
        let (Some(target), Ok(locator)) = (&written.target, json::decode::<Locator>(&written.args["locator"])) else {
            return Ok(None);
        };
        let fallbacks: Vec<Locator> = written.fallbacks.as_ref().map(json::decode).transpose()?.unwrap_or_default();
        let identity = from_release_0_1(&locator, json::decode(target)?, &fallbacks);
        Ok(identity.map(|identity| StepEvidence { identity: Some(identity), ..StepEvidence::default() }))
    }
}
