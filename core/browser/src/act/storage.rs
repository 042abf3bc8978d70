//! Saved cookies and local storage, in Playwright's layout.

use crate::{
    cdp::commands::{Cookie, GetCookies, ResetHistory, SameSite, SetCookies},
    failure::Failure,
    page::Window,
    step::Step,
};
use kit_util::json;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;
use url::Url;

const LOAD_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Deserialize)]
pub struct StorageState {
    #[serde(default)]
    cookies: Vec<SavedCookie>,
    #[serde(default)]
    origins: Vec<OriginStorage>,
}

#[derive(Clone, Debug, Deserialize)]
struct SavedCookie {
    #[serde(rename = "_crHasCrossSiteAncestor")]
    has_cross_site_ancestor: Option<bool>,
    #[serde(flatten)]
    fields: Cookie,
}

impl From<SavedCookie> for Cookie {
    fn from(SavedCookie { has_cross_site_ancestor, mut fields }: SavedCookie) -> Self {
        // Playwright writes a partition's site alone.
        if let Some(key) = fields.partition_key.as_mut().filter(|key| key.is_string()) {
            *key = json!({ "topLevelSite": key, "hasCrossSiteAncestor": has_cross_site_ancestor.unwrap_or(true) });
        }
        // A session cookie is saved with an expiry of -1.
        Self { expires: fields.expires.filter(|at| *at >= 0.0), ..fields }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct OriginStorage {
    origin: Url,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Item {
    name: String,
    value: String,
}

impl StorageState {
    pub(crate) async fn load(&self, window: &Window) -> Result<(), Failure> {
        let cookies = self.cookies.iter().cloned().map(Into::into).collect();
        window.root.send(SetCookies { cookies, browser_context_id: window.context.clone() }).await?;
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
        session.post(ResetHistory {});
        window.change_handlers(|handlers| handlers.blank.is_on = false).await;
        Ok(())
    }
}

impl Window {
    /// All of its cookies, and the local storage of the page on show.
    pub async fn storage_state(&self) -> Result<Value, Failure> {
        const READ: &str = "origin === 'null' ? [] : \
            [{ origin, localStorage: Object.keys(localStorage).map(name => ({ name, value: localStorage.getItem(name) })) }]";
        let mut cookies = self.root.send(GetCookies { browser_context_id: self.context.clone() }).await?.cookies;
        for cookie in &mut cookies {
            cookie.same_site.get_or_insert(SameSite::Lax);
            cookie.partition_key = None;
        }
        let origins = self.evaluate(READ, &Step::new(LOAD_PATIENCE)).await?;
        Ok(json!({ "cookies": cookies, "origins": origins }))
    }
}
