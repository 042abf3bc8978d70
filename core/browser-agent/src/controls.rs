//! A session as a model meets it: a tool call goes in, and a text comes out.

use kit_replay::{CATALOG, Evidence, Live, Pause};
use kit_testfile::SavedAction;
use kit_util::{json, text::clip};
use serde_json::{Value, json};

const SNAPSHOT_CHARS: usize = 12_000;

pub struct Controls {
    pub live: Live,
    last_view: String,
}

impl Controls {
    pub fn new(live: Live) -> Self {
        Self { live, last_view: String::new() }
    }

    /// With what a model is told as it takes over.
    pub async fn open(pause: &Pause, live: Live) -> Result<(Self, String), String> {
        let mut controls = Self::new(live);
        let view = controls.view().await?;
        Ok((controls, format!("Secrets that you may use: {}\n{view}", json::to_string(&pause.secrets))))
    }

    /// Both outcomes are text for a model.
    pub async fn act(&mut self, name: &str, mut args: Value) -> Result<String, String> {
        if !CATALOG.has_tool(name) {
            return Err(format!("There is no tool {name:?}"));
        }
        let description = args.as_object_mut().and_then(|args| args.shift_remove("description"));
        let description = description.and_then(|text| text.as_str().map(String::from));
        let only_looks = CATALOG.only_looks(name, &args);
        let result = self.live.perform(SavedAction { description, ..SavedAction::new(name.into(), args) }).await;
        let outcome = result.error.map_or(Ok(result.evidence), |failure| Err(failure.detail));
        if only_looks {
            return outcome.map(|evidence| clip(&text_of(evidence), SNAPSHOT_CHARS).into());
        }
        let view = self.view().await.unwrap_or_else(|why| why);
        match outcome.map(|evidence| json::to_string(&evidence)) {
            Ok(evidence) if evidence == "{}" => Ok(format!("Done.\n{view}")),
            Ok(evidence) => Ok(format!("Done: {}\n{view}", clip(&evidence, SNAPSHOT_CHARS))),
            Err(why) => Err(format!("{why}\n{view}")),
        }
    }

    async fn look(&self, primitive: &str) -> Result<String, String> {
        let result = self.live.perform(SavedAction::new(primitive.into(), json!({}))).await;
        result.error.map_or(Ok(text_of(result.evidence)), |failure| Err(failure.detail))
    }

    /// The page, unless the model has it already.
    async fn view(&mut self) -> Result<String, String> {
        let (tree, url) = (self.look("snapshot").await?, self.look("url").await?);
        let view = format!("Page: {url}\n{}", clip(&tree, SNAPSHOT_CHARS));
        let is_new = std::mem::replace(&mut self.last_view, view.clone()) != view;
        Ok(if is_new { view } else { "The page has not changed.".into() })
    }
}

fn text_of(evidence: Evidence) -> String {
    match evidence.result.unwrap_or_default() {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
