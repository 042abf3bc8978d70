//! `session:` signs in once for all the tests of a run, and again when that stops working.

use super::{
    plan::Plan,
    signed_in::SignedIn,
    test_run::{Progress, Stage, TestRun},
};
use crate::{
    primitives::{Action, Role},
    protocol::{BlockReport, Status, Tone},
    session::{Position, Session},
    verdict::{is_write, wait_until_quiet},
};
use indexmap::IndexSet;
use kit_browser::{Class, Exchange, Failure, Kind, Presence, Step, Target, origin_of_address};
use kit_testfile::{BlockType, Entry};
use std::{mem, sync::Arc, time::Duration};
use url::Url;

fn path_of(address: &str) -> String {
    Url::parse(address).map(|url| url.path().to_owned()).unwrap_or_default()
}

async fn shows(session: &Session, (path, target): &(String, Target)) -> bool {
    session.window.url().is_ok_and(|url| path_of(&url) == *path)
        && session.window.wait_for_element(target, Presence::Visible, &Step::new(Duration::ZERO)).await.is_ok()
}

/// The actions in which the page is pointed at or typed into, those of used files included.
fn inputs(action: &Action) -> Vec<&Action> {
    match action.used {
        Some(_) => action.nested.iter().flat_map(inputs).collect(),
        None if action.traits.role == Role::Acts && action.named_target().is_some() => vec![action],
        None => Vec::new(),
    }
}

impl Stage {
    /// The session of a test that signs in, and whether it is new. One that is `stale` is replaced.
    pub(crate) async fn sign_in(
        &self,
        plan: &Plan,
        stale: Option<&Arc<SignedIn>>,
    ) -> Result<(Arc<SignedIn>, bool), Failure> {
        let slot = self.sign_ins.slot_of(plan);
        let mut slot = slot.lock().await;
        match &*slot {
            Some(Ok(known)) if stale.is_some_and(|stale| Arc::ptr_eq(stale, known)) => {}
            Some(known) => return known.clone().map(|known| (known, false)),
            None => {}
        }
        let name = plan.path.display().to_string();
        let (tone, again) = if stale.is_some() { (Tone::Warning, " again") } else { (Tone::Heading, "") };
        self.console.say(tone, format!("Signing in{again} with {name}")).await;
        let test = TestRun::new(plan, self, None, Some(name)).signing_in();
        let error = test.run_blocks().await.into_iter().find_map(|report| report.error);
        let outcome = test.leave_session(error).await;
        test.close_windows();
        slot.insert(outcome).clone().map(|new| (new, true))
    }
}

impl TestRun<'_> {
    /// For a test whose session others will start with.
    pub(super) fn signing_in(self) -> Self {
        self.progress.lock().trail = Some(Vec::new());
        self
    }

    /// Of a test that has signed in, or has ended with `error`.
    pub(super) async fn leave_session(&self, error: Option<Failure>) -> Result<Arc<SignedIn>, Failure> {
        let copied = match error {
            None => self.context.console.unless_interrupted(self.copy_session()).await,
            Some(error) => Err(error),
        };
        let explain =
            |it: Failure| it.class.because(format!("Signing in with {} failed: {it}", self.plan.path.display()));
        copied.map(Arc::new).map_err(explain)
    }

    async fn copy_session(&self) -> Result<SignedIn, Failure> {
        let session = self.plan.blocks.first().and_then(|block| self.opened_session(block));
        let session = session.ok_or_else(|| Class::InvalidCommand.because("its first block opens no page"))?;
        wait_until_quiet(&session.window, &session.witness.site, self.stage.settings.timeout).await;
        let trail = self.progress.lock().trail.take().unwrap_or_default();

        let (mut signs, mut is_first) = (Vec::new(), true);
        for (position, address) in &trail {
            let entry = self.plan.blocks[position.block].entries.get(position.action);
            let Some((_, Entry::Saved(stored))) = entry else { continue };
            let Ok(action) = session.prepare(stored.read()) else { continue };
            let telling: Vec<_> =
                inputs(&action).into_iter().filter(|it| mem::take(&mut is_first) || it.has_secret).collect();
            for input in telling {
                let sign = (path_of(address), input.target.clone());
                if !shows(&session, &sign).await {
                    signs.push(sign);
                }
            }
        }
        let addresses =
            trail.into_iter().map(|(_, address)| address).chain([session.window.url()?, self.plan.home.clone()]);
        let origins: IndexSet<_> =
            addresses.map(|it| origin_of_address(&it)).filter(|it| it.starts_with("http")).collect();
        let origins: Vec<_> = origins.iter().filter_map(|origin| Url::parse(origin).ok()).collect();
        Ok(SignedIn { state: session.window.copy_state(origins).await?, signs })
    }

    pub(super) async fn run_signed_in(&self, sign_in: &Plan) -> Vec<BlockReport> {
        self.try_signed_in(sign_in).await.unwrap_or_else(|failure| {
            let mut reports: Vec<_> =
                self.plan.blocks.iter().enumerate().map(|(at, it)| BlockReport::skipped(at, it)).collect();
            if let Some(first) = reports.first_mut() {
                (first.status, first.error) = (Status::Failed, Some(failure));
            }
            reports
        })
    }

    async fn try_signed_in(&self, sign_in: &Plan) -> Result<Vec<BlockReport>, Failure> {
        let (session, is_new) = self.stage.sign_in(sign_in, None).await?;
        self.start_over(session.clone());
        if is_new {
            return Ok(self.run_blocks().await);
        }
        if !self.opens_signed_out(&session).await {
            let reports = self.run_blocks().await;
            // A test that has changed something is not run twice. The next one finds the session dead by itself.
            if reports.iter().all(|it| it.error.is_none()) || self.has_written() || !self.is_signed_out(&session).await
            {
                return Ok(reports);
            }
        }
        self.start_over(self.stage.sign_in(sign_in, Some(&session)).await?.0);
        Ok(self.run_blocks().await)
    }

    fn start_over(&self, signed_in: Arc<SignedIn>) {
        self.close_windows();
        *self.progress.lock() = Progress { signed_in: Some(signed_in), ..Progress::default() };
    }

    async fn opens_signed_out(&self, signed_in: &SignedIn) -> bool {
        let Some(block) = self.plan.blocks.first().filter(|block| block.kind == BlockType::Frontend) else {
            return false;
        };
        let has_opened = self.session(block, Position::default()).await.is_ok();
        let is_signed_out = self.is_signed_out(signed_in).await;
        if !has_opened {
            // The block opens it again, and reports the failure as its own.
            self.close_windows();
        }
        is_signed_out
    }

    fn sessions(&self) -> Vec<Session> {
        self.progress.lock().sessions.values().cloned().collect()
    }

    fn has_request(&self, is_wanted: impl Fn(&Exchange) -> bool) -> bool {
        self.sessions().iter().any(|Session { window, witness, .. }| {
            window.read_traffic(|traffic| traffic.iter().any(|it| is_wanted(it) && witness.site.name_of(it).is_some()))
        })
    }

    fn has_written(&self) -> bool {
        self.has_request(|it| is_write(&it.method) && !matches!(it.status, Some(401 | 403)))
    }

    async fn is_signed_out(&self, signed_in: &SignedIn) -> bool {
        for session in self.sessions() {
            let looked = self.context.console.interrupt.run_until_cancelled(async {
                wait_until_quiet(&session.window, &session.witness.site, self.stage.settings.timeout).await;
                for sign in &signed_in.signs {
                    if shows(&session, sign).await {
                        return true;
                    }
                }
                false
            });
            if looked.await == Some(true) {
                return true;
            }
        }
        let is_refusal = |it: &Exchange| it.status == Some(401) || it.status == Some(403) && it.kind == Kind::Page;
        self.has_request(|it| is_refusal(it) && it.status != self.plan.status)
    }
}
