//! A session that takes its actions from a parent, one at a time: in a recording, or in a pause of a replay.

use crate::{
    primitives::{Action, AgentRules, CATALOG, Exposure, Outcome, Performed, Role},
    protocol::{ActionResult, Answerer, EndedBy, Pause, Tone},
    session::{Pace, Session},
};
use async_trait::async_trait;
use kit_browser::{Class, Failure, Holdings, Locator, Sight, Step, origin_of_address};
use kit_testfile::{SavedAction, placeholder};
use kit_util::{json, text::clip, time::Timestamp};
use serde_json::Value;
use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

/// Whoever gives the commands and the answers: another process, or a model.
#[async_trait]
pub trait Parent: Answerer {
    fn is_model(&self) -> bool;

    /// Drives the session until it is content, or gives up.
    async fn take_over(&self, pause: Pause, live: Live) -> Result<EndedBy, Failure>;

    /// Goes on with a recording whose closing assertion was refused. Only a model's is.
    async fn try_again(&self, objection: String, _: Live) -> Result<EndedBy, Failure> {
        Err(Class::PauseAborted.because(objection))
    }
}

/// One command, as it was written and as it went.
pub struct Entry {
    pub written: SavedAction,
    /// None if it was refused before it ran.
    pub role: Option<Role>,
    pub asserts_absence: bool,
    pub has_secret: bool,
    pub result: ActionResult,
    pub outcome: Outcome,
}

type Undo = Arc<dyn Fn(usize) -> (Vec<String>, bool) + Send + Sync>;

#[derive(Clone)]
pub struct Live {
    pub(crate) session: Session,
    journal: Arc<dyn Fn(Entry) + Send + Sync>,
    has_asserted: Arc<AtomicBool>,
    /// A script may stay in the page, and watch what is typed later.
    has_run_script: Arc<AtomicBool>,
    /// Drops the last steps of a recording. Gives them in words, and whether an assertion is then the last.
    pub(crate) undo: Option<Undo>,
}

impl Live {
    /// For a model, this raises the fence.
    pub(crate) async fn begin(session: &Session, journal: impl Fn(Entry) + Send + Sync + 'static) -> Self {
        let (context, window) = (&session.context, &session.window);
        if context.settings.is_guarded {
            let mut origins = context.settings.allowed_origins.clone();
            origins.push(context.placeholders.base_origin());
            origins.extend(window.url().ok().map(|url| origin_of_address(&url)));
            window.confine(Some(origins)).await;
        }
        let mut session = session.clone();
        session.has_parent = true;
        Self {
            session,
            journal: Arc::new(journal),
            has_asserted: Arc::default(),
            has_run_script: Arc::default(),
            undo: None,
        }
    }

    /// Completes a pause for the parent. A model is also told the names of the secrets that it may use.
    pub(crate) fn introduce(&self, pause: Pause) -> Pause {
        let context = &self.session.context;
        let secrets = context.settings.is_guarded.then(|| context.placeholders.secrets.lock().offer());
        let (block_index, profile) = (self.session.position.block, self.session.profile.clone());
        context.console.masking.typed(&Pause { block_index, profile, secrets, ..pause })
    }

    /// The test's file, in a suite.
    pub fn file(&self) -> Option<&str> {
        self.session.context.file.as_deref()
    }

    /// Whether the last step was an assertion, and it held.
    pub fn has_asserted(&self) -> bool {
        self.has_asserted.load(Ordering::Relaxed)
    }

    /// The result is masked.
    pub async fn perform(&self, written: SavedAction) -> ActionResult {
        let action = match self.admit(&written).await {
            Ok(action) => action,
            Err(failure) => return self.refuse(&clip(&written.primitive, 60), failure).await,
        };
        let Performed { result, outcome } = self.session.perform(&action, Pace::Live).await;
        self.log(Entry {
            written,
            role: Some(action.traits.role),
            asserts_absence: action.traits.asserts_absence,
            has_secret: action.has_secret,
            result,
            outcome,
        })
    }

    pub(crate) async fn refuse(&self, name: &str, failure: Failure) -> ActionResult {
        self.session.context.console.say(Tone::Failed, failure.to_string()).await;
        let result = self.session.write_up(name, Timestamp::now(), None, Some(failure)).await;
        let written = SavedAction::new(name.into(), Value::Null);
        self.log(Entry {
            written,
            role: None,
            asserts_absence: false,
            has_secret: false,
            result,
            outcome: Outcome::default(),
        })
    }

    pub(crate) fn log(&self, entry: Entry) -> ActionResult {
        if entry.role != Some(Role::Looks) {
            let has_asserted = entry.role == Some(Role::Asserts) && entry.result.error.is_none();
            self.has_asserted.store(has_asserted, Ordering::Relaxed);
        }
        let result = entry.result.clone();
        // The journal may learn of a secret, which this result must not show either.
        (self.journal)(entry);
        self.session.context.console.masking.typed(&result)
    }

    /// The page's address and content, once what the latest step set going has ended. They are masked.
    pub async fn look(&self) -> Result<(String, Vec<Sight>), Failure> {
        let Session { window, witness, context, .. } = &self.session;
        let looked = context.console.unless_interrupted(async {
            witness.let_settle(window, context.settings.timeout).await;
            Ok((window.sights(&Step::new(context.settings.timeout)).await?, window.url()?))
        });
        let (mut sights, url) = looked.await.map_err(|failure| context.console.masking.typed(&failure))?;
        let mask = context.console.masking.lock();
        for text in sights.iter_mut().flat_map(|it| [&mut it.name, &mut it.value, &mut it.hint]) {
            *text = mask.hidden_though_cut(mem::take(text));
        }
        Ok((mask.hidden(url), sights))
    }

    /// The locators of the frames around a ref's element, and then its own.
    pub async fn route_to(&self, written: &str, ignores_text: bool) -> Result<Vec<Locator>, Failure> {
        let Session { window, context, .. } = &self.session;
        window
            .route_to(written, ignores_text, &Step::new(context.settings.timeout))
            .await
            .map_err(|it| context.console.masking.typed(&it))
    }

    /// As a JPEG in base64.
    pub async fn picture(&self) -> Result<String, Failure> {
        self.session.picture().await.map_err(|failure| self.session.context.console.masking.typed(&failure))
    }

    /// Gives the steps that were dropped, in words. None outside a recording.
    pub fn undo(&self, count: usize) -> Option<Vec<String>> {
        let (dropped, has_asserted) = self.undo.as_ref()?(count);
        self.has_asserted.store(has_asserted, Ordering::Relaxed);
        Some(dropped.into_iter().map(|words| self.session.context.console.masking.text(words)).collect())
    }

    async fn exposure(&self) -> Result<Exposure, Failure> {
        let Session { window, context, .. } = &self.session;
        let masking = &context.console.masking;
        if !masking.lock().has_secrets() {
            return Ok(Exposure::None);
        }
        let Holdings { typed, shown, stored } = window.holdings(&Step::new(context.settings.timeout)).await?;
        Ok(match (masking.would_hide(&typed), masking.would_hide(&(shown + &stored))) {
            (true, _) => Exposure::InField,
            (false, true) => Exposure::InPage,
            (false, false) => Exposure::None,
        })
    }

    async fn admit(&self, written: &SavedAction) -> Result<Action, Failure> {
        let context = &self.session.context;
        let prepared = self.session.prepare(written.clone());
        context.placeholders.ensure_filled()?;
        let mut action = prepared?;
        if context.settings.is_guarded {
            refuse_stray_secrets(written.clone())?;
            if action.holds_secret() && self.has_run_script.load(Ordering::Relaxed) {
                return Err(Class::InvalidCommand
                    .because("A script has run, and could watch for a secret. Record again, and sign in first"));
            }
            let (window, test_folder) = (&*self.session.window, &*context.folder);
            let rules = AgentRules {
                window,
                test_folder,
                exposure: self.exposure().await?,
                has_run_script: &self.has_run_script,
            };
            action.vet(&rules)?;
        }
        // A test's stored secrets are not the parent's to send elsewhere, but a recording learns where its own go.
        action.secret_origin.take_if(|_| context.is_recording());
        Ok(action)
    }
}

/// A secret in any other place could be changed, and would then no longer be masked.
fn refuse_stray_secrets(mut written: SavedAction) -> Result<(), Failure> {
    let is_whole = |text: &&mut String| placeholder::find(text).any(|(_, place)| place == (0..text.len()));
    if let Some(text) = CATALOG.entered(&written.primitive, &mut written.args).filter(is_whole) {
        text.clear();
    }
    if placeholder::has_secret(&json::to_string(&written.args)) {
        return Err(Class::InvalidCommand.because("A secret can only be the whole `value` of a `fill`"));
    }
    Ok(())
}
