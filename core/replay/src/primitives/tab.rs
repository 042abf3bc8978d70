use super::definition::{Primitive, Turn};
use kit_browser::{Failure, Target, UrlPattern, WhichTab};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Switch to the tab at `index` (from 0) or `url` (a glob), or `close` it. `close` alone closes the current tab.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Tab {
    index: Option<u16>,
    url: Option<UrlPattern>,
    close: Option<bool>,
}

impl Primitive for Tab {
    const NAME: &'static str = "tab";
    const ADVICE_ON_UNKNOWN_ARGUMENT: Option<&'static str> = Some("it takes `index`, `url` and `close`");

    fn words(&self, _: &Target) -> String {
        format!("{} {}", if self.closes() { "close" } else { "switch to" }, self.which())
    }

    fn validate(&self, _: bool) -> Result<(), String> {
        match (self.index, &self.url) {
            (Some(_), Some(_)) => Err("give `index` or `url`, not both".into()),
            (None, None) if !self.closes() => Err("give `index`, `url` or `close: true`".into()),
            _ => Ok(()),
        }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        match self.closes() {
            true => turn.window.close_tab(self.which(), turn.step).await,
            false => turn.window.switch_tab(self.which(), turn.step).await,
        }
    }
}

impl Tab {
    fn closes(&self) -> bool {
        self.close == Some(true)
    }

    fn which(&self) -> WhichTab<'_> {
        let by_index = self.index.map(|index| WhichTab::At(index.into()));
        by_index.or(self.url.as_ref().map(WhichTab::Showing)).unwrap_or(WhichTab::Current)
    }
}
