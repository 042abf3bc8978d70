//! What is said when an incident opens or closes.

use crate::monitors::{Incident, Outcome};
use kit_util::{id, time::Timestamp};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use std::time::Duration;
use ts_rs::TS;
use url::Url;

#[derive(Clone, Copy, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum AlertType {
    Down,
    Recovered,
    Degraded,
    Error,
}

/// The body of a webhook.
#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct Alert {
    /// The same in each try, and in each channel.
    pub(super) id: String,
    r#type: AlertType,
    monitor: String,
    regions: Vec<String>,
    message: String,
    at: Timestamp,
    /// A page of the dashboard.
    url: Option<String>,
}

/// Why a channel did not take an alert.
pub struct Refusal {
    pub message: String,
    pub asked_pause: Option<Duration>,
    /// Whether it reached all whom it ever will, so that another try is of no use.
    pub is_final: bool,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self { message, asked_pause: None, is_final: false }
    }
}

/// A page of the dashboard of the server at `base`.
pub fn link(base: Option<&str>, key: &str, value: &str) -> Option<String> {
    let base = base?.trim_end_matches('/').trim_end_matches("/ui").trim_end_matches("/api/orchestrator");
    Url::parse_with_params(&format!("{base}/api/orchestrator/ui"), [(key, value)]).ok().map(String::from)
}

impl Alert {
    pub fn of_opening(monitor: &str, incident: Incident, url: Option<String>) -> Self {
        let r#type = match incident.kind {
            Outcome::Degraded => AlertType::Degraded,
            Outcome::Error => AlertType::Error,
            _ => AlertType::Down,
        };
        Self::new(r#type, monitor, incident.regions, incident.message, url)
    }

    pub fn of_recovery(monitor: &str, incident: Incident, url: Option<String>) -> Self {
        let lasted = jiff::SignedDuration::from_secs((Timestamp::now().unix_millis() - incident.opened_at) / 1000);
        let was = if incident.kind == Outcome::Error { "unchecked" } else { incident.kind.as_str() };
        Self::new(AlertType::Recovered, monitor, incident.regions, format!("It was {was} for {lasted:#}"), url)
    }

    pub fn sample(public_url: Option<&str>) -> Self {
        let message = "This is a sample from `runners alerts test`. Nothing is down.".into();
        Self::new(AlertType::Down, "sample", vec!["local".into()], message, link(public_url, "view", "monitors"))
    }

    fn new(r#type: AlertType, monitor: &str, regions: Vec<String>, message: String, url: Option<String>) -> Self {
        Self {
            id: id::with_uuid("alert"),
            r#type,
            monitor: monitor.into(),
            regions,
            message,
            at: Timestamp::now(),
            url,
        }
    }

    pub(super) fn headline(&self) -> String {
        let news = match self.r#type {
            AlertType::Down => "is down",
            AlertType::Recovered => "has recovered",
            AlertType::Degraded => "is degraded",
            AlertType::Error => "could not be checked (error)",
        };
        format!("{} {news}", self.monitor)
    }

    /// For a person.
    pub(super) fn text(&self) -> String {
        let (headline, regions, url) = (self.headline(), self.regions.join(", "), self.url.as_deref());
        format!("{headline} ({regions})\n{}\n{}\n{}", self.message, self.at, url.unwrap_or_default()).trim_end().into()
    }
}
