//! One recording, from its first page to its file.

use super::{
    proof::Trial,
    reset::reset,
    session::SignIn,
    steps::{Kept, Steps},
    verify::Rehearsal,
};
use crate::{
    library::Library,
    live::{Live, Parent},
    options::{RecordOptions, page_address},
    primitives::CATALOG,
    protocol::{
        Answerer, Arrival, Console, EndedBy, Envelope, Pause, RunnerError, Saved, Tone, Verification, interrupted,
    },
    run::SignedIn,
    secrets::{Placeholders, Secrets},
    session::{Album, Context, Mode, Session},
    verdict::{Filing, TestEvidence},
};
use futures::FutureExt;
use kit_browser::{Access, Class, Emulation, Environment, Failure, Person, Pool, Tape, Toolbar, take_credentials};
use kit_testfile::{DRAFT, Destination, INLINE_SECRETS, NewFile, SESSION};
use parking_lot::Mutex;
use serde_json::json;
use std::{
    env, fs, io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};
use url::Url;

const MODEL_CHANCES: usize = 2;
const CANNOT_TAPE: &str = "The app talks over a WebSocket or a stream, which could not be played back, and writes are not \
    repeated against it unasked. Give --reset to verify it live";

pub struct Recorder {
    options: RecordOptions,
    destination: Destination,
    pool: Pool,
    context: Arc<Context>,
    steps: Arc<Mutex<Steps>>,
    /// With the HTTP status of its first page.
    session: OnceLock<(Session, Option<u16>)>,
    /// For a model's or a person's recording, which is verified against its own traffic.
    tape: Option<Tape>,
    person: Mutex<Option<Person>>,
    sign_in: Option<SignIn>,
    signed_in: OnceLock<Arc<SignedIn>>,
}

/// A recording that is ready to be written.
pub struct Finished {
    destination: Destination,
    text: String,
    steps: Vec<Kept>,
    ended_by: EndedBy,
    draft: Option<&'static str>,
    verification: Option<(Verification, Result<(), String>)>,
}

/// Whether a recording was saved, and verified too if a model made it.
pub async fn record(options: RecordOptions, console: &Console, parent: Arc<dyn Parent>) -> Result<bool, RunnerError> {
    let recorder = Recorder::new(options, console, parent.clone())?;
    let finished = match console.interrupt.run_until_cancelled(recorder.open()).await {
        Some(Ok((pause, live))) => converse(&recorder, pause, &live, &*parent).await,
        Some(Err(error)) => {
            recorder.discard().await;
            return Err(error);
        }
        None => Err(interrupted()),
    };
    recorder.conclude(finished).await
}

/// A model whose closing assertion is refused is told why, and tries again.
async fn converse(recorder: &Recorder, pause: Pause, live: &Live, parent: &dyn Parent) -> Result<Finished, Failure> {
    let (mut ended_by, mut chances) = (parent.take_over(pause, live.clone()).await?, MODEL_CHANCES);
    loop {
        match recorder.finish(ended_by).await {
            Ok(finished) => return Ok(finished),
            Err(objection) if chances == 0 => return Err(Class::PauseAborted.because(objection)),
            Err(objection) => ended_by = parent.try_again(objection, live.clone()).await?,
        }
        chances -= 1;
    }
}

fn is_redirect(requested: &Url, reached: &str) -> bool {
    let trimmed = |mut url: Url| {
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&path);
        url
    };
    Url::parse(reached).map(trimmed).ok() != Some(trimmed(requested.clone()))
}

impl Recorder {
    /// Refuses all that can be refused without a browser.
    pub fn new(options: RecordOptions, console: &Console, answerer: Arc<dyn Answerer>) -> Result<Self, RunnerError> {
        let (url, secrets) =
            (page_address(&options.url).map_err(RunnerError::UsageError)?, Secrets::new(&console.masking));
        secrets.mask_credentials(&url);
        let settings = Arc::new(options.browser.clone().check()?);
        settings.staging.mask(&console.masking);
        let instruction = console.masking.text(options.instruction.clone());
        let destination = Destination::choose(options.name.clone(), options.out.clone(), &instruction)?;
        let pool = Pool::new(settings.headless);
        let context = Arc::new(Context {
            console: console.clone(),
            answerer,
            settings,
            placeholders: Placeholders::new(url.clone(), secrets).into(),
            folder: destination.folder().into(),
            file: None,
            mode: Mode::Record,
            casebook: Arc::default(),
            rebase: None,
            library: Library::of(&destination.path).into(),
            sign_in_origins: Vec::new(),
            album: Album::default(),
            is_retry: false.into(),
        });
        let mut steps = Steps::new(context.clone(), destination.name.clone(), options.inline_secrets == Some(true));
        steps.capture(take_credentials(&mut url.clone()).map(|credentials| credentials.password));
        let tape = (context.settings.is_guarded || options.by_hand == Some(true)).then(Tape::recording);
        let sign_in = options.session.as_deref().map(|file| SignIn::load(file, &context)).transpose()?;
        Ok(Self {
            sign_in,
            signed_in: OnceLock::new(),
            options,
            destination,
            pool,
            context,
            steps: Arc::new(steps.into()),
            session: OnceLock::new(),
            tape,
            person: Mutex::default(),
        })
    }

    /// Shows the first page, and gives the session whose steps are recorded.
    pub async fn open(&self) -> Result<(Pause, Live), RunnerError> {
        let Context { console, placeholders, .. } = &*self.context;
        console.say(Tone::Heading, format!("Recording {} at {}", self.destination.name, self.options.url)).await;
        if let Some(sign_in) = &self.sign_in {
            let _ = self.signed_in.set(sign_in.run(&self.context).await?);
        }
        let (session, page_url) = self.first_page().await.map_err(|failure| match failure.class {
            Class::BrowserError => RunnerError::BrowserError(failure.detail),
            _ => RunnerError::NavigationFailed(failure.detail),
        })?;
        let arrival = Arrival {
            requested_url: Some(self.options.url.clone()),
            redirected: Some(is_redirect(&placeholders.base_url, &page_url)),
            page_errors: Some(session.window.page_errors(false)),
        };
        let (session_name, brief) = (self.destination.name.clone(), self.options.instruction.clone());
        let steps = self.steps.clone();
        let mut live = Live::begin(&session, move |entry| steps.lock().note(entry)).await;
        let steps = self.steps.clone();
        live.undo = Some(Arc::new(move |count| steps.lock().undo(count)));
        Ok((live.introduce(Pause { session_name, brief, page_url, arrival, ..Pause::default() }), live))
    }

    async fn first_page(&self) -> Result<(Session, String), Failure> {
        let Context { settings, placeholders, .. } = &*self.context;
        let (storage, emulation) = (settings.storage.as_ref(), &settings.emulation_over(Emulation::default()));
        let environment = Environment {
            storage: self.signed_in.get().map(|it| &it.state).or(storage),
            emulation,
            proxy: settings.staging.proxy.as_deref(),
            access: &settings.staging.access,
            home: &placeholders.base_origin(),
            is_for_stranger: false,
            watches_traffic: true,
            follows_timers: true,
            follows_listeners: settings.is_guarded,
            may_be_fast: false,
            may_paste: false,
            tape: self.tape.as_ref(),
        };
        let window = self.pool.lend(&environment).await?;
        if settings.is_guarded {
            window.confine_frames(settings.allowed_origins.clone()).await;
        }
        *self.person.lock() = (self.options.by_hand == Some(true)).then(|| window.watch_person());
        let session = Session::new(window, self.context.clone());
        session.open(placeholders.start_url.as_str()).await?;
        let _ = self.session.set((session.clone(), session.window.status()));
        session.window.url().map(|url| (session, url))
    }

    /// For a recording by hand that is open: what the person does, and their toolbar.
    pub(super) async fn hand_over(&self, session: &Session) -> Result<(Person, Toolbar), RunnerError> {
        let blank = Environment {
            storage: None,
            emulation: &Emulation::default(),
            proxy: None,
            access: &Access::default(),
            home: "",
            is_for_stranger: false,
            watches_traffic: false,
            follows_timers: false,
            follows_listeners: false,
            may_be_fast: false,
            may_paste: false,
            tape: None,
        };
        let window = self.pool.lend(&blank).await.map_err(|failure| RunnerError::BrowserError(failure.detail))?;
        let person = self.person.lock().take();
        let person = person.ok_or_else(|| RunnerError::UsageError("The recording is not by hand".into()))?;
        Ok((person, Toolbar::open(window, &session.window).await))
    }

    /// The step before which a good closing assertion does not hold yet.
    pub(super) async fn turning_point(&self) -> usize {
        let mut steps = self.steps.lock().kept.clone();
        self.observe(&mut steps).await;
        Trial::of(&steps).turning_point
    }

    /// Saves or discards, and tells the parent. Gives whether the recording is a good one.
    pub(super) async fn conclude(self, finished: Result<Finished, Failure>) -> Result<bool, RunnerError> {
        let console = self.context.console.clone();
        match finished {
            Ok(finished) => {
                let saved = self.save(finished).await?;
                let is_good = saved.verified != Some(false) && saved.draft.is_none();
                console.send(&Envelope::RecordComplete(saved)).await;
                Ok(is_good)
            }
            Err(failure) => {
                console.say(Tone::Problem, "The recording was discarded".into()).await;
                console.send(&Envelope::AgenticAborted { reason: failure.detail, block_index: 0 }).await;
                self.discard().await;
                Ok(false)
            }
        }
    }

    /// Chrome has ended when this returns.
    pub async fn discard(self) {
        self.pool.close().await;
        self.steps.lock().undo(usize::MAX);
    }

    /// Fails with why a model's closing assertion proves nothing. The recording is then still open.
    pub async fn finish(&self, ended_by: EndedBy) -> Result<Finished, String> {
        let mut finished = self.render(ended_by).await;
        let Some(tape) = self.tape.as_ref().filter(|_| finished.draft.is_none()) else { return Ok(finished) };
        finished.verification = Some(match self.rehearse(&finished, Some(tape)).await {
            Ok(Some(objection)) => return Err(self.context.console.masking.text(objection)),
            Ok(None) => (Verification::RecordedTraffic, Ok(())),
            Err(why) if tape.has_gaps() => (Verification::None, Err(format!("{CANNOT_TAPE}. It stopped with: {why}"))),
            Err(why) => (Verification::RecordedTraffic, Err(why)),
        });
        Ok(finished)
    }

    /// A person's work is kept whatever it proves, and even if there is no time to replay it.
    pub(super) async fn finish_anyway(&self, ended_by: EndedBy) -> Finished {
        let verification = match self.context.console.interrupt.is_cancelled() {
            true => (Verification::None, Err("The recording was interrupted".into())),
            false => match self.finish(ended_by).await {
                Ok(finished) => return finished,
                Err(objection) => (Verification::RecordedTraffic, Err(objection)),
            },
        };
        Finished { verification: Some(verification), ..self.render(ended_by).await }
    }

    async fn rehearse(&self, finished: &Finished, tape: Option<&Tape>) -> Result<Option<String>, String> {
        let Finished { destination, text, steps, .. } = finished;
        let signed_in = self.signed_in.get();
        let rehearsal = Rehearsal { context: &self.context, signed_in, text, path: &destination.path, steps, tape };
        // A whole replay is too large for the stack of each caller.
        rehearsal.run().boxed().await
    }

    async fn verify_live(&self, how: &str, finished: &Finished) -> (Verification, Result<(), String>) {
        let console = &self.context.console;
        if let Err(why) = console.interrupt.run_until_cancelled(reset(how)).await.unwrap_or(Err(interrupted().detail)) {
            return (Verification::None, Err(format!("The app was not reset, so nothing was replayed: {why}")));
        }
        let objection = self.rehearse(finished, None).await;
        (Verification::Live, objection.and_then(|it| it.filter(|_| self.tape.is_some()).map_or(Ok(()), Err)))
    }

    /// Writes the file, and with `reset` replays it against the app. Chrome has ended when this returns.
    pub async fn save(self, mut finished: Finished) -> Result<Saved, RunnerError> {
        let Context { console, placeholders, .. } = &*self.context;
        let (path, ()) = tokio::join!(self.write_somewhere(&finished), self.pool.close());
        let (path, action_count, failed_count) =
            (path?.display().to_string(), finished.steps.len(), self.steps.lock().failed_count);
        if failed_count > 0 {
            console
                .say(Tone::Problem, format!("{failed_count} failed command(s) were left out of the recording"))
                .await;
        }
        match finished.draft {
            Some(why) => console.say(Tone::Problem, format!("Kept only as a draft in {path}, since {why}")).await,
            None => console.say(Tone::Heading, format!("Saved {action_count} step(s) to {path}")).await,
        }
        if let Some(how) = self.options.browser.reset.as_ref().filter(|_| finished.draft.is_none()) {
            finished.verification = Some(self.verify_live(how, &finished).await);
        }
        match &finished.verification {
            Some((Verification::Live, Ok(()))) => {
                console.say(Tone::Heading, "Verified against the app, after a reset".into()).await
            }
            Some((_, Ok(()))) => {
                console.say(Tone::Heading, "Verified against its own traffic. Nothing reached the app".into()).await
            }
            Some((_, Err(why))) => console.say(Tone::Problem, format!("Not verified. {why}")).await,
            None => {}
        }
        let (verification, outcome) = finished.verification.unzip();
        let saved = Saved {
            path,
            name: finished.destination.name,
            action_count,
            failed_count,
            ended_by: finished.ended_by,
            secrets: placeholders.secrets.lock().names(),
            draft: finished.draft.map(String::from),
            verified: outcome.as_ref().map(Result::is_ok),
            verification,
            verification_error: outcome.and_then(Result::err),
        };
        Ok(console.masking.typed(&saved))
    }

    async fn render(&self, ended_by: EndedBy) -> Finished {
        let (masking, is_inline) = (&self.context.console.masking, self.options.inline_secrets == Some(true));
        let (mut base_url, mut settings) = (self.options.url.clone(), self.context.settings.emulated.clone());
        let (destination, instruction, mut steps, draft) = {
            let mut steps = self.steps.lock();
            steps.finish_keying();
            let given = self.options.instruction.clone();
            let instruction = if is_inline { given } else { masking.text(given) };
            let destination = self.destination.renamed(&instruction);
            settings.extend((is_inline && steps.has_seen_password).then(|| (INLINE_SECRETS, "true".into())));
            let kept = steps.concealed(&destination.name, &mut base_url);
            (destination, instruction, kept, steps.flaw(ended_by))
        };
        settings.extend(self.sign_in.as_ref().map(|sign_in| (SESSION, sign_in.reference.clone())));
        settings.extend(draft.map(|why| (DRAFT, why.into())));

        let mut filing = Filing::new(Vec::new(), (!is_inline).then_some(masking), &self.context.placeholders.variables);
        let status = self.session.get().and_then(|(_, status)| *status);
        settings.extend(status.filter(|status| *status >= 400).map(|status| ("status", status.to_string())));
        filing.file_for_test(self.observe(&mut steps).await);
        let mut actions: Vec<_> = steps.iter().map(|step| json!(step.action)).collect();
        for (action, step) in actions.iter_mut().zip(&steps) {
            step.observation.iter().for_each(|observation| filing.file(action, observation.clone()));
        }
        let file = NewFile {
            name: &destination.name,
            base_url: &base_url,
            instruction: &instruction,
            settings: &settings,
            words: &steps.iter().map(|step| CATALOG.words(&step.action)).collect::<Vec<_>>(),
            actions: &actions,
            evidence: &filing.into_records(&json!(actions)),
        };
        let text = file.render();
        let destination = if draft.is_some() { destination.for_draft() } else { destination };
        Finished { destination, text, steps, ended_by, draft, verification: None }
    }

    /// Completes the steps' evidence.
    async fn observe(&self, steps: &mut [Kept]) -> TestEvidence {
        let Some((session, _)) = self.session.get() else { return TestEvidence::default() };
        let mut undone = self.steps.lock().undone.clone();
        let observations = steps.iter_mut().flat_map(|step| &mut step.observation).chain(&mut undone);
        let mut leaves: Vec<_> = observations.flat_map(|it| it.leaves_mut()).collect();
        leaves.sort_by_key(|leaf| leaf.began);
        session.observe(&mut leaves).await
    }

    async fn write_somewhere(&self, Finished { destination, text, .. }: &Finished) -> Result<PathBuf, RunnerError> {
        let error = match self.write(destination, destination.folder(), text) {
            Ok(path) => return Ok(path),
            Err(error) => error,
        };
        let problem = format!("Cannot save to {}: {error}", destination.path.display());
        let path =
            self.write(destination, &env::temp_dir(), text).map_err(|_| RunnerError::UsageError(problem.clone()))?;
        self.context
            .console
            .say(Tone::Problem, format!("{problem}. The recording is at {} instead", path.display()))
            .await;
        Ok(path)
    }

    fn write(&self, destination: &Destination, folder: &Path, text: &str) -> io::Result<PathBuf> {
        let path = destination.save_in(folder, text)?;
        self.context.placeholders.secrets.lock().save_beside(&path).inspect_err(|_| drop(fs::remove_file(&path)))?;
        Ok(path)
    }
}
