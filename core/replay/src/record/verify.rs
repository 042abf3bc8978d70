//! Replays a new recording once, exactly as it is written, without repeating its writes against the app unasked.

use super::{
    proof::{Findings, Trial},
    steps::Kept,
};
use crate::{
    json_lines::JsonLines,
    options::Settings,
    primitives::Role,
    protocol::Status,
    run::{Plan, SignedIn, Stage, TestRun},
    session::{Context, Session},
    verdict::{Site, is_write},
};
use futures::FutureExt;
use kit_browser::{Sent, Step, Tape, Target, steady};
use kit_testfile::TestFile;
use kit_util::time::Timestamp;
use parking_lot::Mutex;
use std::{io, path::Path, sync::Arc, time::Duration};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

/// Recorded traffic answers at once, so a step that takes longer is not going to pass.
const PATIENCE_ON_TAPE: Duration = Duration::from_secs(10);

pub struct Rehearsal<'a> {
    pub context: &'a Context,
    /// The session that the recording began with.
    pub signed_in: Option<&'a Arc<SignedIn>>,
    pub text: &'a str,
    pub path: &'a Path,
    pub steps: &'a [Kept],
    /// None for a replay against the app itself.
    pub tape: Option<&'a Tape>,
}

/// A proxy that hangs up on everyone. It stops what the tape cannot answer, such as a worker's WebSocket.
async fn dead_end() -> io::Result<(String, AbortOnDropHandle<()>)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = format!("http://{}", listener.local_addr()?);
    Ok((address, AbortOnDropHandle::new(tokio::spawn(async move { while listener.accept().await.is_ok() {} }))))
}

impl Rehearsal<'_> {
    /// Fails with why the replay did. Otherwise gives why its closing assertions prove nothing, if they do not.
    pub async fn run(&self) -> Result<Option<String>, String> {
        let mut settings = Settings {
            may_heal: false,
            is_guarded: false,
            headless: true,
            keeps_evidence: false,
            ..(*self.context.settings).clone()
        };
        let dead_end = dead_end().await.map_err(|error| error.to_string())?;
        if let Some(tape) = self.tape {
            (settings.tape, settings.proxy) = (Some(tape.playback()), Some(dead_end.0.clone()));
            settings.timeout = settings.timeout.min(PATIENCE_ON_TAPE);
        }
        let (file, secrets) = (
            TestFile::parse(self.text).map_err(|flaw| flaw.in_file(self.path))?,
            self.context.placeholders.secrets.lock().clone(),
        );
        // Recorded traffic holds the recording's own unique value, and none of its sign-in.
        let plan = if self.tape.is_some() {
            let variables = self.context.placeholders.variables.restarted();
            Plan::alone(file, self.path, secrets, None, &settings, variables.into())
        } else {
            Plan::of(file, self.path, secrets, None, &settings)
        };
        let plan = plan.map_err(|error| error.to_string())?;
        let console = self.context.console.silenced();
        let stage =
            Stage::start(settings, &console, JsonLines::absent(&console)).await.map_err(|error| error.to_string())?;

        let trial = Trial::of(self.steps);
        let (held_early, ever_failed) = (vec![true; trial.assertions.len()], vec![false; trial.assertions.len()]);
        let findings = Mutex::new(Findings { held_early, ever_failed, ..Findings::default() });
        let probe = |session| self.probe(session, &trial, &findings).boxed();
        let mut test = TestRun::new(&plan, &stage, None, None);
        test.probe = Some(&probe);
        test.progress.lock().signed_in = self.signed_in.cloned();
        let replayed = test.replay(Timestamp::now()).await;
        stage.pool.close().await;

        if replayed.status != Status::Passed {
            return Err(replayed.case(None).message.unwrap_or_default());
        }
        if let Some(tape) = self.tape {
            compare_writes(tape, &Site::of(&plan.placeholders.base_url), &plan.casebook.background)?;
        }
        Ok(trial.objection(&findings.lock()))
    }

    /// Tries the closing assertions before a step.
    async fn probe(&self, session: Session, trial: &Trial, findings: &Mutex<Findings>) {
        let at = session.position.action;
        for (index, step) in
            self.steps[trial.assertions.clone()].iter().enumerate().filter(|(_, it)| it.role == Role::Asserts)
        {
            let is_wanted = at == trial.turning_point || trial.is_absence(index) && !findings.lock().ever_failed[index];
            let Some(assertion) = is_wanted.then(|| session.prepare(step.action.clone()).ok()).flatten() else {
                continue;
            };
            // A request that came out of turn would be given the reply that the tape holds for later.
            if assertion.name == "request" && self.tape.is_some() || !session.holds(&assertion).await {
                let mut findings = findings.lock();
                findings.ever_failed[index] = true;
                findings.held_early[index] &= at != trial.turning_point;
            }
        }
        findings.lock().addresses.extend(session.window.url());
        let is_last = at + 1 == self.steps.len();
        if at == trial.turning_point || is_last {
            let snapshot =
                session.window.snapshot(&Target::default(), &Step::new(PATIENCE_ON_TAPE)).await.unwrap_or_default();
            let mut findings = findings.lock();
            if at == trial.turning_point {
                findings.before.clone_from(&snapshot);
            }
            findings.after = snapshot;
        }
    }
}

/// Each write that was sent again must have the content that it had in the recording.
fn compare_writes(tape: &Tape, site: &Site, background: &[String]) -> Result<(), String> {
    let writes = |all: Vec<Sent>| -> Vec<_> {
        let named = all.into_iter().filter(|it| is_write(&it.method));
        let named =
            named.filter_map(|it| Some((site.name(&it.method, &it.url, it.has_credentials)?, steady(&it.body))));
        named.filter(|(name, _)| !background.contains(name)).collect()
    };
    let (recorded, resent) = tape.requests();
    let (recorded, resent) = (writes(recorded), writes(resent));
    // A replay may skip the drafts that an autosave sent while a person paused, so what it sends is what is looked up.
    let stranger = resent.iter().find(|write| !recorded.contains(write));
    stranger.map_or(Ok(()), |(name, _)| Err(format!("The page sent {name} with other content than in the recording")))
}
