//! One recording, from its first page to its file.

use super::steps::Steps;
use crate::{
    json_lines::JsonLines,
    live::{Live, Parent},
    options::{BrowserOptions, CheckOptions, RecordOptions, page_address},
    protocol::{Answerer, Arrival, Console, EndedBy, Envelope, Pause, RunnerError, Saved, Tone, interrupted},
    run::check,
    secrets::{Placeholders, Secrets},
    session::{Context, Session},
};
use kit_browser::{Class, Emulation, Environment, Failure, Pool, take_credentials};
use kit_testfile::{Destination, INLINE_SECRETS, render};
use parking_lot::Mutex;
use std::{
    env, fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};
use url::Url;

pub struct Recorder {
    options: RecordOptions,
    destination: Destination,
    pool: Pool,
    context: Arc<Context>,
    steps: Arc<Mutex<Steps>>,
}

/// Whether a recording was saved, and verified too if a model made it.
pub async fn record(options: RecordOptions, console: &Console, parent: Arc<dyn Parent>) -> Result<bool, RunnerError> {
    let recorder = Recorder::new(options, console, parent.clone())?;
    let ending = match console.interrupt.run_until_cancelled(recorder.open()).await {
        Some(Ok((pause, live))) => parent.take_over(pause, live).await,
        Some(Err(error)) => {
            recorder.discard().await;
            return Err(error);
        }
        None => Err(interrupted()),
    };
    match ending {
        Ok(ended_by) => {
            let saved = recorder.finish(ended_by).await?;
            let is_good = saved.verified != Some(false);
            console.send(&Envelope::RecordComplete(saved)).await;
            Ok(is_good)
        }
        Err(failure) => {
            console.say(Tone::Problem, "The recording was discarded".into()).await;
            console.send(&Envelope::AgenticAborted { reason: failure.detail, block_index: 0 }).await;
            recorder.discard().await;
            Ok(false)
        }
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
            is_recording: true,
            sign_in_origins: Vec::new(),
        });
        let mut steps = Steps::new(context.clone(), destination.name.clone(), options.inline_secrets == Some(true));
        steps.capture(take_credentials(&mut url.clone()).map(|credentials| credentials.password));
        Ok(Self { options, destination, pool, context, steps: Arc::new(steps.into()) })
    }

    /// Shows the first page, and gives the session whose steps are recorded.
    pub async fn open(&self) -> Result<(Pause, Live), RunnerError> {
        let Context { console, placeholders, .. } = &*self.context;
        console.say(Tone::Heading, format!("Recording {} at {}", self.destination.name, self.options.url)).await;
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
        let live = Live::begin(&session, move |entry| steps.lock().note(entry)).await;
        Ok((live.introduce(Pause { session_name, brief, page_url, arrival, ..Pause::default() }), live))
    }

    async fn first_page(&self) -> Result<(Session, String), Failure> {
        let Context { settings, placeholders, .. } = &*self.context;
        let (storage, emulation) = (settings.storage.as_ref(), &settings.emulation_over(Emulation::default()));
        let window = self.pool.lend(&Environment { storage, emulation, proxy: None, is_for_stranger: false }).await?;
        if settings.is_guarded {
            window.confine_frames(settings.allowed_origins.clone()).await;
        }
        let session = Session::new(window, self.context.clone());
        session.open(placeholders.start_url.as_str()).await?;
        session.window.url().map(|url| (session, url))
    }

    /// Chrome has ended when this returns.
    pub async fn discard(self) {
        self.pool.close().await;
    }

    /// Saves the file. A model's recording is then replayed once.
    pub async fn finish(self, ended_by: EndedBy) -> Result<Saved, RunnerError> {
        let (saved, ()) = tokio::join!(self.save(ended_by), self.pool.close());
        let mut saved = saved?;
        if self.context.settings.is_guarded {
            saved.verification_error = self.verify(&saved.path).await.err();
            saved.verified = Some(saved.verification_error.is_none());
        }
        Ok(self.context.console.masking.typed(&saved))
    }

    async fn save(&self, ended_by: EndedBy) -> Result<Saved, RunnerError> {
        let Context { console, placeholders, .. } = &*self.context;
        let (destination, text, action_count) = self.render();
        let path = match self.write(&destination, destination.folder(), &text) {
            Ok(path) => path,
            Err(error) => {
                let problem = format!("Cannot save to {}: {error}", destination.path.display());
                let rescued = self.write(&destination, &env::temp_dir(), &text);
                let path = rescued.map_err(|_| RunnerError::UsageError(problem.clone()))?;
                console.say(Tone::Problem, format!("{problem}. The recording is at {} instead", path.display())).await;
                path
            }
        };
        let failed_count = self.steps.lock().failed_count;
        if failed_count > 0 {
            console
                .say(Tone::Problem, format!("{failed_count} failed command(s) were left out of the recording"))
                .await;
        }
        console.say(Tone::Heading, format!("Saved {action_count} step(s) to {}", path.display())).await;
        let (path, name, secrets) = (path.display().to_string(), destination.name, placeholders.secrets.lock().names());
        Ok(Saved {
            path,
            name,
            action_count,
            failed_count,
            ended_by,
            secrets,
            verified: None,
            verification_error: None,
        })
    }

    /// The file's text and its number of steps, with a destination whose name holds no secret.
    fn render(&self) -> (Destination, String, usize) {
        let (mut steps, is_inline) = (self.steps.lock(), self.options.inline_secrets == Some(true));
        steps.finish_keying();
        let (mut url, given) = (self.options.url.clone(), self.options.instruction.clone());
        let instruction = if is_inline { given } else { self.context.console.masking.text(given) };
        let destination = self.destination.renamed(&instruction);
        let actions = steps.take_concealed(&destination.name, &mut url);
        let mut header = self.context.settings.emulated.clone();
        header.extend((is_inline && steps.has_seen_password).then(|| (INLINE_SECRETS, "true".into())));
        let text = render(&destination.name, &url, &instruction, &header, &actions.iter().collect::<Vec<_>>());
        (destination, text, actions.len())
    }

    fn write(&self, destination: &Destination, folder: &Path, text: &str) -> io::Result<PathBuf> {
        let path = destination.save_in(folder, text)?;
        self.context.placeholders.secrets.lock().save_beside(&path).inspect_err(|_| drop(fs::remove_file(&path)))?;
        Ok(path)
    }

    /// Replays the file exactly as it is written.
    async fn verify(&self, path: &str) -> Result<(), String> {
        let console = &self.context.console;
        let browser = BrowserOptions { heal: Some(false), is_guarded: false, ..self.options.browser.clone() };
        let options = CheckOptions { path: path.into(), browser, ..CheckOptions::default() };
        let problem = match check(options, &console.silenced(), JsonLines::absent(console)).await {
            Ok(case) => (case.status != kit_report::Status::Pass).then(|| case.message.unwrap_or_default()),
            Err(error) => Some(error.to_string()),
        };
        match &problem {
            None => console.say(Tone::Heading, "Verified: it replays in a fresh browser with no model".into()).await,
            Some(why) => {
                console.say(Tone::Problem, format!("Not verified: the recording fails when replayed. {why}")).await
            }
        }
        problem.map_or(Ok(()), Err)
    }
}
