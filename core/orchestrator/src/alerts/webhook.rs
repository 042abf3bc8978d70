//! Alerts over HTTP.

use super::alert::Refusal;
use crate::{
    refusals::{asked_pause, describe_refusal},
    types::Fault,
};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD},
};
use kit_util::{http, time::Timestamp};
use reqwest::header::CONTENT_TYPE;
use ring::hmac;
use serde_json::json;
use url::Url;

const MAX_ANSWER_BYTES: usize = 4096;

/// Signs as standardwebhooks.com describes.
pub struct Signer(hmac::Key);

impl Signer {
    pub fn new(secret: &str) -> Result<Self, Fault> {
        let key = BASE64_STANDARD_NO_PAD.decode(secret.trim_start_matches("whsec_").trim_end_matches('='));
        let key = key.ok().filter(|key| !key.is_empty());
        let key =
            key.ok_or((".secret", "must be `whsec_` and base64, such as `openssl rand -base64 32` gives".into()))?;
        Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, &key)))
    }

    pub fn headers(signer: Option<&Self>, id: &str, body: &str) -> Vec<(&'static str, String)> {
        let now = Timestamp::now().unix_millis() / 1000;
        let tag = signer.map(|Self(key)| hmac::sign(key, format!("{id}.{now}.{body}").as_bytes()));
        let signature = tag.map(|tag| ("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(tag))));
        [("webhook-id", id.into()), ("webhook-timestamp", now.to_string())].into_iter().chain(signature).collect()
    }
}

/// With these three escaped and markup off, a page's text can neither mention anyone nor hide a link.
pub fn slack_message(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    json!({ "text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false }).to_string()
}

pub async fn post(url: &Url, headers: Vec<(&str, String)>, body: String) -> Result<(), Refusal> {
    let request = http::client_for(url)?.post(url.clone()).header(CONTENT_TYPE, "application/json").body(body);
    let sent = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value)).send().await;
    let response = sent.map_err(|error| format!("is unreachable: {}", http::explain(&error.without_url())))?;
    let (status, asked_pause) = (response.status(), asked_pause(&response));
    if status.is_success() {
        return Ok(());
    }
    let answer = http::read_limited(response, MAX_ANSWER_BYTES).await.ok().flatten().unwrap_or_default();
    // A 404 page may quote the path, which is the key.
    let secrets = url.path().split('/').chain(url.query());
    Err(Refusal {
        message: http::redact(format!("answered {}", describe_refusal(status, &answer)), secrets),
        asked_pause,
        is_final: false,
    })
}
