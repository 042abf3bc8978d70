//! Saved cookies and local storage, in Playwright's layout, and the copy of a window's that a session is.

use super::databases;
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
const READ_ITEMS: &str = "Object.keys(localStorage).map(name => ({ name, value: localStorage.getItem(name) }))";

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
    /// Its IndexedDB. Only a copy in memory has this.
    #[serde(skip)]
    databases: Option<String>,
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
        let origins: Vec<_> =
            self.origins.iter().filter(|it| !it.local_storage.is_empty() || it.databases.is_some()).collect();
        if origins.is_empty() {
            return Ok(());
        }

        // Only a page of an origin can write its storage, so each gets an empty one that never reaches its server.
        let session = window.with_tab(|tab| tab.session.clone())?;
        window.change_handlers(|handlers| handlers.blank.is_on = true).await;
        for OriginStorage { origin, local_storage, databases } in origins {
            let step = Step::new(LOAD_PATIENCE);
            window.navigate(origin.as_str(), &step).await?;
            let items = json::to_string(local_storage);
            window.evaluate(&format!("{items}.forEach(it => localStorage.setItem(it.name, it.value))"), &step).await?;
            if let Some(databases) = databases {
                window.evaluate(&format!("({})({})", databases::WRITE, json::to_string(databases)), &step).await?;
            }
        }
        window.navigate("about:blank", &Step::new(LOAD_PATIENCE)).await?;
        session.post(ResetHistory {});
        window.change_handlers(|handlers| handlers.blank.is_on = false).await;
        Ok(())
    }
}

impl Window {
    /// Its cookies, and all that these origins have stored. The window is of no use afterwards.
    pub async fn copy_state(&self, addresses: impl IntoIterator<Item = Url>) -> Result<StorageState, Failure> {
        self.change_handlers(|handlers| handlers.blank.is_on = true).await;
        let mut origins = Vec::new();
        for origin in addresses {
            let step = Step::new(LOAD_PATIENCE);
            self.navigate(origin.as_str(), &step).await?;
            let local_storage = json::decode(self.evaluate(READ_ITEMS, &step).await?).unwrap_or_default();
            let databases = self.evaluate(databases::READ, &step).await?.as_str().map(String::from);
            origins.push(OriginStorage { origin, local_storage, databases });
        }
        let cookies = self.root.send(GetCookies { browser_context_id: self.context.clone() }).await?.cookies;
        let cookies = cookies.into_iter().map(|fields| SavedCookie { has_cross_site_ancestor: None, fields });
        Ok(StorageState { cookies: cookies.collect(), origins })
    }

    /// All of its cookies, and the local storage of the page on show.
    pub async fn storage_state(&self) -> Result<Value, Failure> {
        let read = format!("origin === 'null' ? [] : [{{ origin, localStorage: {READ_ITEMS} }}]");
        let mut cookies = self.root.send(GetCookies { browser_context_id: self.context.clone() }).await?.cookies;
        for cookie in &mut cookies {
            cookie.same_site.get_or_insert(SameSite::Lax);
            cookie.partition_key = None;
        }
        let origins = self.evaluate(&read, &Step::new(LOAD_PATIENCE)).await?;
        Ok(json!({ "cookies": cookies, "origins": origins }))
    }
}
