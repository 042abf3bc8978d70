//! Saved cookies and local storage, in Playwright's layout.

use crate::{Failure, Step, Window, cdp::Session};
use chromiumoxide::cdp::browser_protocol::{
    browser::BrowserContextId, fetch, network::CookieParam, page::ResetNavigationHistoryParams,
    storage::SetCookiesParams,
};
use kit_common::json;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use url::Url;

const LOAD_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Deserialize)]
pub struct StorageState {
    #[serde(default)]
    cookies: Vec<CookieParam>,
    #[serde(default)]
    origins: Vec<OriginStorage>,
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
    pub(crate) async fn load(&self, root: &Session, context: BrowserContextId, window: &Window) -> Result<(), Failure> {
        // A session cookie is saved with an expiry of -1.
        let cookies = self.cookies.iter().cloned();
        let cookies =
            cookies.map(|it| CookieParam { expires: it.expires.filter(|at| *at.inner() >= 0.0), ..it }).collect();
        root.send(SetCookiesParams { cookies, browser_context_id: Some(context) }).await?;
        if self.origins.is_empty() {
            return Ok(());
        }

        // Only a page of an origin can write its storage, so each gets an empty one that never reaches its server.
        let session = window.with_tab(|tab| tab.session.clone())?;
        session.send(fetch::EnableParams::default()).await?;
        for OriginStorage { origin, local_storage } in &self.origins {
            let step = Step::new(LOAD_PATIENCE);
            window.navigate(origin.as_str(), &step).await?;
            let items = json::to_string(local_storage);
            window.evaluate(&format!("{items}.forEach(it => localStorage.setItem(it.name, it.value))"), &step).await?;
        }
        window.navigate("about:blank", &Step::new(LOAD_PATIENCE)).await?;
        session.post(ResetNavigationHistoryParams::default());
        session.send(fetch::DisableParams::default()).await?;
        Ok(())
    }
}
