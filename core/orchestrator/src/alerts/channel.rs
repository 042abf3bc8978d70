//! An alert channel as it is written, and as it is once checked. Its addresses are secrets, and no error quotes one.

use super::{
    alert::{Alert, Refusal},
    email::Mailer,
    webhook::{Signer, post, slack_message},
};
use crate::types::Fault;
use kit_checks::PageUrl;
use kit_util::json;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use std::{env, time::Duration};
use tokio::time::timeout;
use ts_rs::TS;
use url::Url;

pub const SEND_TIMEOUT: Duration = Duration::from_secs(10);
const SMTP_VARIABLE: &str = "RUNNERS_SMTP_URL";

/// Text, or the variable that holds it when the server starts.
#[derive(Deserialize, TS)]
#[serde(untagged, expecting = "must be a string, or { env: \"NAME\" }")]
pub enum Setting {
    Text(String),
    Variable { env: String },
}

#[derive(Deserialize, TS)]
#[serde(untagged, expecting = "must be an address, or a list of them")]
pub enum Recipients {
    One(String),
    Many(Vec<String>),
}

/// Has one of `webhook`, `slack` and `email`.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct AlertConfig {
    webhook: Option<Setting>,
    /// Signs a webhook, as Standard Webhooks describes.
    secret: Option<Setting>,
    /// The address of an incoming webhook.
    slack: Option<Setting>,
    email: Option<Recipients>,
    /// Default: `RUNNERS_SMTP_URL`.
    smtp: Option<Setting>,
    /// Default: the first of `email`.
    from: Option<String>,
}

enum Carrier {
    Webhook(Url, Option<Box<Signer>>),
    Slack(Url),
    Email(Box<Mailer>),
}

pub struct Channel {
    /// Such as `slack 1`. Waiting alerts go by this, and so survive the correction of an address.
    pub label: String,
    carrier: Carrier,
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[ts(optional_fields)]
pub struct Trial {
    channel: String,
    error: Option<String>,
}

impl Setting {
    fn read(self, key: &'static str) -> Result<String, Fault> {
        let text = match self {
            Self::Text(text) => text,
            Self::Variable { env: name } => env::var(&name).map_err(|_| (key, format!("{name} is not set")))?,
        };
        Ok(text.trim().into())
    }

    fn url(self, key: &'static str) -> Result<Url, Fault> {
        let url = PageUrl::try_from(self.read(key)?).map_err(|why| (key, why.into()))?;
        Url::parse(url.as_str()).map_err(|error| (key, error.to_string()))
    }
}

impl AlertConfig {
    fn check(self) -> Result<(&'static str, Carrier), Fault> {
        let Self { webhook, secret, slack, email, smtp, from } = self;
        match (webhook, slack, email) {
            (None, _, _) if secret.is_some() => Err((".secret", "applies only to a `webhook`".into())),
            (_, _, None) if smtp.is_some() || from.is_some() => Err((".email", "is required".into())),
            (Some(url), None, None) => {
                let signer = secret.map(|secret| Signer::new(&secret.read(".secret")?).map(Box::new)).transpose()?;
                Ok(("webhook", Carrier::Webhook(url.url(".webhook")?, signer)))
            }
            (None, Some(url), None) => Ok(("slack", Carrier::Slack(url.url(".slack")?))),
            (None, None, Some(to)) => {
                let server = smtp.unwrap_or(Setting::Variable { env: SMTP_VARIABLE.into() }).read(".smtp")?;
                let to = match to {
                    Recipients::One(address) => vec![address],
                    Recipients::Many(addresses) => addresses,
                };
                Ok(("email", Carrier::Email(Mailer::new(&server, &to, from.as_deref())?.into())))
            }
            _ => Err(("", "must have one of `webhook`, `slack` and `email`. Is a variable not set?".into())),
        }
    }
}

/// The error names the key at fault.
pub fn channels_of(configs: Vec<AlertConfig>) -> Result<Vec<Channel>, String> {
    let mut channels = Vec::<Channel>::new();
    for (index, config) in configs.into_iter().enumerate() {
        let (kind, carrier) = config.check().map_err(|(key, why)| format!("alerts[{index}]{key}: {why}"))?;
        let number = 1 + channels.iter().filter(|channel| channel.label.starts_with(kind)).count();
        channels.push(Channel { label: format!("{kind} {number}"), carrier });
    }
    Ok(channels)
}

impl Channel {
    /// How long a sender may take before another may try.
    pub const LEASE: Duration = SEND_TIMEOUT.saturating_add(Duration::from_secs(2));

    /// The least time from one alert to the next, if there is one. Slack may disable a webhook that posts faster.
    pub fn spacing(&self) -> Option<Duration> {
        matches!(self.carrier, Carrier::Slack(_)).then_some(Duration::from_secs(1))
    }

    pub async fn try_sending(&self, sample: &Alert) -> Trial {
        Trial { channel: self.label.clone(), error: self.send(sample).await.err().map(|refusal| refusal.message) }
    }

    pub async fn send(&self, alert: &Alert) -> Result<(), Refusal> {
        let sent = async {
            match &self.carrier {
                Carrier::Webhook(url, signer) => {
                    let body = json::to_string(alert);
                    post(url, Signer::headers(signer.as_deref(), &alert.id, &body), body).await
                }
                Carrier::Slack(url) => post(url, Vec::new(), slack_message(&alert.text())).await,
                Carrier::Email(mailer) => mailer.send(alert).await,
            }
        };
        timeout(SEND_TIMEOUT, sent).await.unwrap_or_else(|_| Err(format!("gave no answer in {SEND_TIMEOUT:?}").into()))
    }
}
