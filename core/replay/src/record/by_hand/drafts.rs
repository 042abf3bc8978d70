//! Makes steps of a person's input. The latest are held back, since more input may change what they were.

use crate::{
    live::{Entry, Live},
    primitives::{CATALOG, Outcome, Role, target_of},
    protocol::{ActionResult, Tone},
    session::Session,
    verdict::{Observation, Span, StepEvidence, timers_to_await},
};
use kit_browser::{Deed, DialogAnswer, Kind, Locator, Scene, ShownText, Subject};
use kit_testfile::SavedAction;
use kit_util::time::Timestamp;
use serde_json::{Value, json};
use std::{env, path::Path};
use tokio::time::Instant;

/// A fill may be followed by an Enter that is only a line break, and a click by the second of a double click.
const HELD_BACK: usize = 2;

pub struct Draft {
    action: SavedAction,
    span: Span,
    scene: Scene,
    to: Option<Subject>,
    /// Whether a step that takes the focus by itself makes it needless.
    only_focuses: bool,
}

/// A step that the recording has taken.
pub struct Line {
    words: String,
    pub texts_before: Vec<ShownText>,
}

pub struct Drafts {
    live: Live,
    session: Session,
    held: Vec<Draft>,
    pub lines: Vec<Line>,
}

pub fn located(mut args: Value, locator: Option<&Locator>, frames: &[Locator]) -> Value {
    let mut all = json!({});
    if let Some(locator) = locator {
        all["locator"] = json!(locator);
        if !frames.is_empty() {
            all["scope"] = json!(frames);
        }
    }
    let own = args.as_object_mut().map(std::mem::take).into_iter().flatten();
    own.filter(|(_, value)| !value.is_null()).for_each(|(key, value)| all[key] = value);
    all
}

/// From the working folder if it is in there, so that the test runs in another checkout.
fn portable(file: &str) -> String {
    let folder = env::current_dir().unwrap_or_default();
    Path::new(file).strip_prefix(folder).map_or_else(|_| file.into(), |inside| inside.display().to_string())
}

impl Draft {
    pub fn new(name: &str, args: Value, at: Instant) -> Self {
        let (action, span) = (SavedAction::new(name.into(), args), Span { began: at, ended: at });
        Self { action, span, scene: Scene::default(), to: None, only_focuses: false }
    }

    /// None for what is no action.
    pub fn of(deed: Deed, scene: Scene, frames: &[Locator], files: &[String], at: Instant) -> Option<Self> {
        let only_focuses =
            matches!(deed, Deed::Click { only_focuses: true, .. } | Deed::Press { only_focuses: true, .. });
        let mut destination = None;
        let (name, args) = match deed {
            Deed::Hover => ("hover", json!({})),
            Deed::Click { button, modifiers, position, .. } => {
                let (button, modifiers) =
                    ((button != "left").then_some(button), Some(modifiers).filter(|it| !it.is_empty()));
                ("click", json!({ "button": button, "modifiers": modifiers, "position": position }))
            }
            Deed::Drag { to, position, to_position } => {
                let to = &destination.insert(*to).locator;
                ("drag", json!({ "to": to, "position": position, "to_position": to_position }))
            }
            Deed::Toggle { checked } => ("check_box", json!({ "checked": checked })),
            Deed::Fill { value } => ("fill", json!({ "value": value })),
            Deed::Type { text } => ("type", json!({ "text": text })),
            Deed::Press { key, .. } => ("press", json!({ "key": key })),
            Deed::Select { labels } => {
                let choices: Vec<_> = labels.iter().map(|label| json!({ "label": label })).collect();
                ("select", json!({ "value": if let [only] = &choices[..] { only.clone() } else { json!(choices) } }))
            }
            Deed::Upload { .. } => {
                ("upload", json!({ "files": files.iter().map(|it| portable(it)).collect::<Vec<_>>() }))
            }
            Deed::Pick { .. } => return None,
        };
        let args = located(args, scene.subject.as_ref().map(|it| &it.locator), frames);
        Some(Self { scene, to: destination, only_focuses, ..Self::new(name, args, at) })
    }

    fn is(&self, name: &str) -> bool {
        self.action.primitive == name
    }

    fn words(&self) -> String {
        let mut shown = self.action.clone();
        if let Some(text) = CATALOG.entered(&shown.primitive, &mut shown.args).filter(|_| self.scene.is_password) {
            *text = "••••••".into();
        }
        CATALOG.words(&shown)
    }

    /// Whether `next` only went on with this step, which now holds it.
    fn absorb(&mut self, next: &Self) -> bool {
        if self.scene.element != next.scene.element || self.action.args.get("dialog").is_some() {
            return false;
        }
        let given = &next.action.args;
        match (self.action.primitive.as_str(), next.action.primitive.as_str(), self.action.args.get_mut("text")) {
            ("fill", "fill", _) | ("select", "select", _) => self.action.args["value"] = given["value"].clone(),
            ("type", "type", Some(Value::String(text))) => text.push_str(given["text"].as_str().unwrap_or_default()),
            ("type", "press", Some(Value::String(text))) if given["key"] == "Backspace" && text.chars().count() > 1 => {
                text.pop();
            }
            _ => return false,
        }
        self.span.ended = next.span.ended;
        true
    }

    fn is_needless_before(&self, next: &Self) -> bool {
        let takes_focus = next.scene.subject.is_some() && (next.is("fill") || next.is("press") || next.is("check_box"));
        self.only_focuses && takes_focus && (self.is("press") || self.scene.element == next.scene.element)
    }
}

impl Drafts {
    pub fn new(live: Live, session: Session) -> Self {
        Self { live, session, held: Vec::new(), lines: Vec::new() }
    }

    /// They are masked.
    pub fn words(&self) -> Vec<String> {
        let all = self.lines.iter().map(|line| line.words.clone()).chain(self.held.iter().map(Draft::words));
        all.map(|words| self.session.context.console.masking.text(words)).collect()
    }

    pub async fn add(&mut self, mut draft: Draft, replaces_last: bool) {
        let mut is_replacing = replaces_last;
        while let Some(start) =
            self.held.pop_if(|last| std::mem::take(&mut is_replacing) || last.is_needless_before(&draft))
        {
            // What followed from it now follows from this step.
            draft.span.began = start.span.began;
            draft.scene.timers = start.scene.timers;
            draft.scene.texts = start.scene.texts;
        }
        if !self.held.last_mut().is_some_and(|last| last.absorb(&draft)) {
            if draft.scene.texts.is_none() {
                draft.scene.texts = Some(self.session.window.shown_texts().await);
            }
            self.held.push(draft);
        }
        self.note_typing();
        while self.held.len() > HELD_BACK {
            let oldest = self.held.remove(0);
            self.commit(oldest).await;
        }
    }

    /// The next write may carry the text.
    fn note_typing(&self) {
        let Some(mut last) = self.held.last().map(|last| last.action.clone()) else { return };
        let field = target_of(&last).to_string();
        if let Some(text) = CATALOG.entered(&last.primitive, &mut last.args) {
            self.session.window.note_typing(&field, text);
        }
    }

    /// The latest step has gone on until now, as one does that opened a dialog.
    pub fn prolong(&mut self, at: Instant, answer: Option<DialogAnswer>) {
        let Some(last) = self.held.last_mut() else { return };
        last.span.ended = at;
        if let Some(answer) = answer {
            (last.action.args["dialog"], last.only_focuses) = (json!(answer), false);
        }
    }

    pub fn join_double_click(&mut self) {
        if let [.., first, second] = &mut self.held[..]
            && first.is("click")
            && second.is("click")
        {
            (first.action.args["click_count"], first.span.ended) = (json!(2), second.span.ended);
            self.held.pop();
        }
    }

    /// Whether the latest step opens a link in a tab that has no opener.
    pub fn may_open_tab(&self) -> bool {
        let has = |last: &Draft, key| last.action.args.get(key).is_some();
        self.held.last().is_some_and(|last| has(last, "modifiers") || has(last, "button"))
    }

    pub async fn flush(&mut self) {
        for draft in std::mem::take(&mut self.held) {
            self.commit(draft).await;
        }
    }

    pub async fn undo(&mut self) {
        self.flush().await;
        self.live.undo(1);
        self.lines.pop();
    }

    /// An assertion is performed as in any recording. One that fails is no step, and no flaw of the recording.
    pub async fn assert(&mut self, assertion: SavedAction) -> Result<(), String> {
        self.flush().await;
        let words = CATALOG.words(&assertion);
        if let Some(failure) = Box::pin(self.live.perform(assertion)).await.error {
            self.live.undo(0);
            return Err(failure.detail);
        }
        self.lines.push(Line { words, texts_before: Vec::new() });
        Ok(())
    }

    async fn commit(&mut self, draft: Draft) {
        let Session { window, witness, context, .. } = &self.session;
        let (words, masking) = (draft.words(), &context.console.masking);
        let Draft { mut action, span, scene, to, .. } = draft;
        let text = CATALOG.entered(&action.primitive, &mut action.args).cloned();
        let passwords: Vec<_> = text.iter().filter(|text| scene.is_password && !text.is_empty()).cloned().collect();
        passwords.iter().for_each(|password| masking.add(password));
        if let Err(failure) = self.session.prepare(action.clone()) {
            return context.console.say(Tone::Problem, format!("Left out: {words}. {}", failure.detail)).await;
        }
        let earlier = witness.typed.lock().clone();
        let identity = |subject: Subject| subject.identity(&earlier, |candidate| masking.hide_all(candidate));
        let mut evidence = StepEvidence {
            identity: scene.subject.and_then(identity),
            to: to.and_then(identity),
            ..StepEvidence::default()
        };
        evidence.ready.timers_ms = timers_to_await(&scene.timers);
        let Span { began, ended } = span;
        let observation =
            Observation { began, ended, acts: true, evidence, healed_to: None, is_outdated: true, nested: Vec::new() };
        let status =
            window.read_traffic(|all| all.iter().find(|it| it.kind == Kind::Page && it.started >= began)?.status);
        let outcome = Outcome {
            origin: Some(scene.origin).filter(|origin| !origin.is_empty()),
            passwords,
            typed: text.into_iter().collect(),
            status: status.filter(|status| *status >= 400 && action.primitive == "navigate"),
            observation: Some(observation),
            ..Outcome::default()
        };
        witness.note_passed(span, &outcome.typed);
        let (result, title) =
            (ActionResult::new(&action.primitive, Timestamp::now(), None, None), CATALOG.title(&action));
        let role = Some(Role::Acts);
        self.live.log(Entry { written: action, role, asserts_absence: false, has_secret: false, result, outcome });
        context.console.say(Tone::Passed, title).await;
        self.lines.push(Line { words, texts_before: scene.texts.unwrap_or_default() });
    }
}
