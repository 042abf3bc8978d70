//! Values that are checked as they are read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{fmt, time::Duration};
use ts_rs::TS;
use url::Url;

/// Milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Deserialize, Serialize, JsonSchema, TS)]
#[serde(try_from = "f64")]
#[schemars(inline, extend("exclusiveMinimum" = 0))]
pub struct Timeout(f64);

impl Timeout {
    pub const fn from_millis(millis: u32) -> Self {
        Self(millis as f64)
    }

    pub fn of(duration: Duration) -> Self {
        Self(duration.as_millis().max(1) as f64)
    }

    pub fn duration(self) -> Duration {
        Duration::try_from_secs_f64(self.0 / 1000.0).unwrap_or(Duration::MAX)
    }

    pub fn at_most(self, limit: Self) -> Self {
        Self(self.0.min(limit.0))
    }
}

impl Default for Timeout {
    fn default() -> Self {
        Self::from_millis(30_000)
    }
}

impl TryFrom<f64> for Timeout {
    type Error = &'static str;

    fn try_from(millis: f64) -> Result<Self, Self::Error> {
        if millis > 0.0 { Ok(Self(millis)) } else { Err("must be a positive number of milliseconds") }
    }
}

impl fmt::Display for Timeout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An absolute http or https address, kept as it was written.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[serde(try_from = "String")]
#[schemars(inline, extend("format" = "uri", "pattern" = "^[hH][tT][tT][pP][sS]?://"))]
pub struct PageUrl(String);

impl PageUrl {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

impl TryFrom<String> for PageUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_valid = Url::parse(&text).is_ok_and(|url| is_web(&url));
        if is_valid { Ok(Self(text)) } else { Err("must be an absolute http or https URL") }
    }
}
