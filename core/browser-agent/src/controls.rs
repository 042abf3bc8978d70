//! A session as a model meets it: a tool call goes in, and a text or a picture comes out.

use crate::view::View;
use kit_agent::{content::Part, records::MediaType};
use kit_replay::{CATALOG, Evidence, Live, Pause};
use kit_testfile::SavedAction;
use kit_util::{json, text::clip};
use serde::Deserialize;
use serde_json::{Map, Value, json};

const RESULT_CHARS: usize = 12_000;
const MOST_FOUND: usize = 15;
const MOST_SUGGESTED: usize = 5;
/// Steps whose element shows another text in each run, or at each turn of the wheel.
const ON_VARYING_TEXT: [&str; 2] = ["store", "scroll"];

pub struct Controls {
    pub live: Live,
    view: View,
}

#[derive(Deserialize)]
struct Find {
    text: String,
}

#[derive(Deserialize)]
struct Undo {
    count: Option<usize>,
}

impl Controls {
    pub fn new(live: Live) -> Self {
        Self { live, view: View::default() }
    }

    /// With what a model is told as it takes over.
    pub async fn open(pause: &Pause, live: Live) -> Result<(Self, String), String> {
        let mut controls = Self::new(live);
        let view = controls.changes().await?;
        Ok((controls, format!("Secrets that you may use: {}\n{view}", json::to_string(&pause.secrets))))
    }

    /// Both outcomes are for a model.
    pub async fn act(&mut self, name: &str, args: Value) -> Result<Vec<Part>, String> {
        let text = match name {
            "screenshot" => {
                let data = self.live.picture().await.map_err(|failure| failure.detail)?;
                return Ok(vec![Part::Image { media_type: MediaType::Jpeg, data }]);
            }
            "snapshot" if args["locator"].is_null() => self.snapshot(args["ref"].as_str()).await,
            "find" => {
                self.find(&json::decode::<Find>(args)?.text, MOST_FOUND).await.ok_or("Nothing has those words".into())
            }
            "undo" => self.undo(json::decode::<Undo>(args)?.count.unwrap_or(1)),
            _ if CATALOG.has_tool(name) => self.perform(name, json::decode(args)?).await,
            _ => Err(format!("There is no tool {name:?}")),
        };
        text.map(|text| vec![Part::Text(text)])
    }

    async fn perform(&mut self, name: &str, mut args: Map<String, Value>) -> Result<String, String> {
        let description = args.shift_remove("description").and_then(|text| text.as_str().map(String::from));
        let sought = words_of(args.get("locator").unwrap_or(&Value::Null));
        self.replace_refs(&mut args, ON_VARYING_TEXT.contains(&name)).await?;
        let action = SavedAction { description, ..SavedAction::new(name.into(), args.into()) };
        let only_looks = CATALOG.only_looks(name, &action.args);
        let result = self.live.perform(action).await;
        if only_looks && result.error.is_none() {
            return Ok(clip(&text_of(result.evidence), RESULT_CHARS).into());
        }
        let changes = self.changes().await.unwrap_or_else(|why| why);
        match (result.error, json::to_string(&result.evidence)) {
            (None, evidence) if evidence == "{}" => Ok(format!("Done.\n{changes}")),
            (None, evidence) => Ok(format!("Done: {}\n{changes}", clip(&evidence, RESULT_CHARS))),
            (Some(failure), _) => {
                let nearest = self.find(&sought, MOST_SUGGESTED).await.map(|lines| format!("Nearest:\n{lines}\n"));
                Err(format!("{failure}\n{}{changes}", nearest.unwrap_or_default()))
            }
        }
    }

    /// A ref lasts only as long as its element, so what is performed and recorded is a locator.
    async fn replace_refs(&self, args: &mut Map<String, Value>, ignores_text: bool) -> Result<(), String> {
        for (key, locator, scope) in [("to_ref", "to", "to_scope"), ("ref", "locator", "scope")] {
            let written = match args.shift_remove(key) {
                None | Some(Value::Null) => continue,
                Some(Value::String(written)) if written.is_empty() => continue,
                Some(written) => json::decode::<String>(written).map_err(|why| format!("`{key}`: {why}"))?,
            };
            let mut route = self.live.route_to(&written, ignores_text).await.map_err(|failure| failure.detail)?;
            args.insert(locator.into(), json!(route.pop()));
            args.shift_remove(scope);
            args.extend((!route.is_empty()).then(|| (scope.into(), json!(route))));
        }
        Ok(())
    }

    async fn changes(&mut self) -> Result<String, String> {
        let (url, sights) = self.live.look().await.map_err(|failure| failure.detail)?;
        Ok(self.view.update(url, &sights))
    }

    async fn snapshot(&mut self, part: Option<&str>) -> Result<String, String> {
        let (url, sights) = self.live.look().await.map_err(|failure| failure.detail)?;
        let shown = self.view.whole(url, &sights, part.filter(|part| !part.is_empty()));
        shown.ok_or("That ref is not on the page now. Call `snapshot` without one".into())
    }

    async fn find(&self, words: &str, limit: usize) -> Option<String> {
        let sights = if words.trim().is_empty() { return None } else { self.live.look().await.ok()?.1 };
        Some(View::find(&sights, words, limit).join("\n")).filter(|lines| !lines.is_empty())
    }

    fn undo(&self, count: usize) -> Result<String, String> {
        let dropped = self.live.undo(count).ok_or("Only a new recording's steps can be dropped")?;
        Ok(format!("Dropped from the recording: {}\nThe page and the app stay as they are.", json::to_string(&dropped)))
    }
}

fn words_of(locator: &Value) -> String {
    let texts = [&locator["value"], &locator["name"], &locator["options"]["name"]];
    texts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
}

fn text_of(evidence: Evidence) -> String {
    match evidence.result.unwrap_or_default() {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
