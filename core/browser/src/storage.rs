//! Saved cookies and local storage, in Playwright's layout.

use crate::{Failure, Step, Window};
use chromiumoxide::cdp::browser_protocol::{
    network::{CookieParam, CookiePartitionKey},
    page::ResetNavigationHistoryParams,
    storage::{GetCookiesParams, SetCookiesParams},
};
use kit_common::json;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;
use url::Url;

const LOAD_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Deserialize)]
pub struct StorageState {
    #[serde(default)]
    cookies: Vec<Cookie>,
    #[serde(default)]
    origins: Vec<OriginStorage>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    partition_key: Option<PartitionKey>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    has_cross_site_ancestor: Option<bool>,
    #[serde(flatten)]
    fields: CookieParam,
}

/// Playwright writes the site alone.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum PartitionKey {
    Site(String),
    Whole(CookiePartitionKey),
}

impl From<Cookie> for CookieParam {
    fn from(Cookie { partition_key, has_cross_site_ancestor, fields }: Cookie) -> Self {
        let partition_key = partition_key.map(|key| match key {
            PartitionKey::Site(site) => CookiePartitionKey::new(site, has_cross_site_ancestor.unwrap_or(true)),
            PartitionKey::Whole(key) => key,
        });
        // A session cookie is saved with an expiry of -1.
        Self { partition_key, expires: fields.expires.filter(|at| *at.inner() >= 0.0), ..fields }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct OriginStorage {
    origin: Url,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Debug, Deserialize, Serialize)]
struct Item {
    name: String,
    value: String,
}

impl StorageState {
    pub(crate) async fn load(&self, window: &Window) -> Result<(), Failure> {
        if !self.cookies.is_empty() {
            let cookies = self.cookies.iter().cloned().map(Into::into).collect();
            window.root.send(SetCookiesParams { cookies, browser_context_id: Some(window.context.clone()) }).await?;
        }
        let origins: Vec<_> = self.origins.iter().filter(|it| !it.local_storage.is_empty()).collect();
        if origins.is_empty() {
            return Ok(());
        }

        // Only a page of an origin can write its storage, so each gets an empty one that never reaches its server.
        let session = window.with_tab(|tab| tab.session.clone())?;
        window.change_handlers(|handlers| handlers.blank.is_on = true).await;
        for OriginStorage { origin, local_storage } in origins {
            let step = Step::new(LOAD_PATIENCE);
            window.navigate(origin.as_str(), &step).await?;
            let items = json::to_string(local_storage);
            window.evaluate(&format!("{items}.forEach(it => localStorage.setItem(it.name, it.value))"), &step).await?;
        }
        window.navigate("about:blank", &Step::new(LOAD_PATIENCE)).await?;
        session.post(ResetNavigationHistoryParams::default());
        window.change_handlers(|handlers| handlers.blank.is_on = false).await;
        Ok(())
    }
}

impl Window {
    /// All of its cookies, and the local storage of the page on show.
    pub async fn storage_state(&self) -> Result<Value, Failure> {
        const READ: &str = "origin === 'null' ? [] : \
            [{ origin, localStorage: Object.keys(localStorage).map(name => ({ name, value: localStorage.getItem(name) })) }]";
        let cookies =
            self.root.send(GetCookiesParams { browser_context_id: Some(self.context.clone()) }).await?.cookies;
        let cookies = cookies.into_iter().map(|it| {
            json!({
                "name": it.name, "value": it.value, "domain": it.domain, "path": it.path, "expires": it.expires,
                "httpOnly": it.http_only, "secure": it.secure, "sameSite": it.same_site.map_or(json!("Lax"), |site| json!(site)),
            })
        });
        Ok(
            json!({ "cookies": cookies.collect::<Value>(), "origins": self.evaluate(READ, &Step::new(LOAD_PATIENCE)).await? }),
        )
    }
}
