use crate::{
    action::SavedAction,
    console::{Console, Tone},
    file::{self, Destination},
    keystrokes::Keystrokes,
    options::{RecordOptions, Settings, page_address},
    passwords::{self, Concealer},
    pause::Turn,
    perform::{Outcome, Performer, interrupted},
    placeholders::Placeholders,
    protocol::{Arrival, EndedBy, Envelope, Pause, RunnerError},
    secrets::Secrets,
    start_browser,
};
use kit_browser::{Class, Pool, Trace, Window, take_credentials};
use kit_common::mask::Mask;
use serde_json::json;
use std::{env, io, path::Path, path::PathBuf};
use url::Url;

struct Kept {
    action: SavedAction,
    trace: Option<Trace>,
    /// Of the document that it acted on.
    origin: Option<String>,
    has_secret: bool,
    /// How many passwords had been seen by its end.
    known_count: usize,
}

struct Recorder<'a> {
    performer: Performer<'a>,
    destination: &'a Destination,
    settings: &'a Settings,
    /// As it was given.
    url: String,
    instruction: String,
    keeps_passwords_inline: bool,
    has_typed_password: bool,
    actions: Vec<Kept>,
    /// What went into fields other than password fields.
    plain_texts: Vec<String>,
    /// Whether the last action is a password that is being typed key by key.
    is_keying: bool,
    failed_count: usize,
}

pub async fn record(options: RecordOptions, console: &Console) -> Result<bool, RunnerError> {
    let placeholders = &Placeholders::new(
        page_address(&options.url).map_err(RunnerError::UsageError)?,
        Secrets::new(&console.masking),
    );
    placeholders.secrets.lock().mask_credentials(&placeholders.start_url);
    let settings = &options.browser.check()?;
    let destination =
        &Destination::choose(options.name, options.out, &console.masking.text(options.instruction.clone()))?;
    console.say(Tone::Heading, format!("Recording {} at {}", destination.name, options.url)).await;
    let pool = start_browser(settings.headless, console).await?;
    let recorder = Recorder {
        performer: Performer {
            console,
            placeholders,
            profile: None,
            timeout: settings.timeout,
            deadline: None,
            guard: settings.guard.as_ref(),
            sign_in_origins: &[],
            keystrokes: &Keystrokes::default(),
            is_quiet: false,
            test_folder: destination.folder(),
            is_recording: true,
            may_heal: false,
            has_parent: true,
            file: None,
            block_index: 0,
            action_index: 0,
        },
        destination,
        settings,
        url: options.url,
        instruction: options.instruction,
        keeps_passwords_inline: options.inline_secrets.unwrap_or_default(),
        has_typed_password: placeholders.start_url.password().is_some(),
        plain_texts: Vec::new(),
        is_keying: false,
        actions: Vec::new(),
        failed_count: 0,
    };
    let outcome = recorder.record(&pool).await;
    pool.close().await;
    outcome
}

fn is_redirect(requested: &Url, reached: &str) -> bool {
    let trimmed = |mut url: Url| {
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&path);
        url
    };
    Url::parse(reached).map(trimmed).ok() != Some(trimmed(requested.clone()))
}

impl Recorder<'_> {
    async fn record(mut self, pool: &Pool) -> Result<bool, RunnerError> {
        let Some(window) = self.performer.console.interrupt.run_until_cancelled(self.open(pool)).await else {
            self.performer.announce_abort(&interrupted()).await;
            return Ok(false);
        };
        let window = window?;
        let credentials = take_credentials(&mut self.performer.placeholders.start_url.clone());
        self.capture(credentials.map(|it| it.password));
        loop {
            match self.performer.take_turn(&window).await {
                Turn::Answered { performed, recordable: Some(action), has_secret } => {
                    self.keep(*action, performed.outcome, has_secret)
                }
                Turn::Answered { performed, .. } => self.failed_count += usize::from(performed.result.error.is_some()),
                Turn::Ended(ended_by) => return self.finish(ended_by).await.map(|()| true),
                Turn::Aborted(failure) => {
                    self.performer.console.say(Tone::Problem, "The recording was discarded".into()).await;
                    self.performer.announce_abort(&failure).await;
                    return Ok(false);
                }
            }
        }
    }

    async fn open(&self, pool: &Pool) -> Result<Window, RunnerError> {
        let Performer { console, placeholders, .. } = &self.performer;
        let browser = pool.browser().await?;
        let opened = async {
            let window = browser
                .open_window(self.settings.storage.as_ref(), &self.settings.emulation_over(Default::default()), None)
                .await?;
            if let Some(guard) = self.performer.guard {
                window.confine_frames(guard.origins.clone()).await;
            }
            self.performer.open(&window, placeholders.start_url.as_str()).await?;
            window.url().map(|page_url| (window, page_url))
        };
        let (window, page_url) = opened.await.map_err(|failure| match failure.class {
            Class::BrowserError => RunnerError::BrowserError(failure.detail),
            _ => RunnerError::NavigationFailed(failure.detail),
        })?;
        let arrival = Arrival {
            requested_url: Some(self.url.clone()),
            redirected: Some(is_redirect(&placeholders.base_url, &page_url)),
            page_errors: Some(window.page_errors(false)),
        };
        let secrets = self.performer.hand_over(&window).await;
        let (session_name, brief) = (self.destination.name.clone(), self.instruction.clone());
        console
            .send(&Envelope::AgenticPause(Pause {
                session_name,
                brief,
                page_url,
                arrival,
                secrets,
                ..Pause::default()
            }))
            .await;
        Ok(window)
    }

    fn capture(&mut self, passwords: impl IntoIterator<Item = String>) {
        for password in passwords.into_iter().filter(|password| !password.is_empty()) {
            self.has_typed_password = true;
            if !self.keeps_passwords_inline {
                self.performer.placeholders.secrets.lock().keep(&self.destination.name, &password);
            }
        }
    }

    fn seen_count(&self) -> usize {
        self.performer.placeholders.secrets.lock().captured().len()
    }

    fn keep(&mut self, mut action: SavedAction, outcome: Outcome, has_secret: bool) {
        if let Some(text) = outcome.keyed_password {
            // The keys become one `type`, whose text can be a secret.
            if let Some(last) = self.actions.last_mut().filter(|_| self.is_keying) {
                last.action.args["text"] = text.into();
                return;
            }
            action.args.as_object_mut().and_then(|args| args.shift_remove("key"));
            (action.primitive, action.args["text"], self.is_keying) = ("type".into(), json!(text), true);
        } else {
            self.finish_keying();
            let unseen = passwords::in_arms(&action, &outcome.typed);
            self.plain_texts.extend(outcome.typed.into_iter().filter(|text| !outcome.passwords.contains(text)));
            self.capture(outcome.passwords.into_iter().filter(|_| !has_secret).chain(unseen));
        }
        let known_count = self.seen_count();
        self.actions.push(Kept { action, trace: outcome.trace, origin: outcome.origin, has_secret, known_count });
    }

    fn finish_keying(&mut self) {
        if let Some(mut last) = self.actions.pop_if(|_| std::mem::take(&mut self.is_keying)) {
            self.capture(last.action.args["text"].as_str().map(String::from));
            last.known_count = self.seen_count();
            self.actions.push(last);
        }
    }

    /// Only at the end are all the secrets known. Gives a destination whose name holds none.
    fn conceal_secrets(&mut self) -> Destination {
        self.finish_keying();
        let Performer { console, placeholders, .. } = self.performer;
        let (secrets, mut destination) =
            (&mut *placeholders.secrets.lock(), self.destination.renamed(&self.instruction));
        if !self.keeps_passwords_inline {
            self.instruction = console.masking.text(self.instruction.clone());
            destination = self.destination.renamed(&self.instruction);
            let renames = secrets.rename(&destination.name);
            let mut concealer = Concealer::new(secrets, &destination.name, &self.plain_texts);
            concealer.conceal(&mut self.url);
            for Kept { action, has_secret, known_count, .. } in &mut self.actions {
                passwords::rename(action, &renames);
                *has_secret |= concealer.conceal_action(action, *known_count);
            }
        }
        let (known, no_mask) = (console.masking.lock(), Mask::default());
        let mask = if self.keeps_passwords_inline { &no_mask } else { &*known };
        for Kept { action, trace, origin, has_secret, .. } in &mut self.actions {
            action.secret_origin = origin.take().filter(|origin| *has_secret && *origin != placeholders.base_origin());
            action.description.iter_mut().for_each(|text| mask.hide(text));
            trace.take().into_iter().for_each(|trace| action.keep_trace(trace, mask));
        }
        destination
    }

    async fn finish(mut self, ended_by: EndedBy) -> Result<(), RunnerError> {
        let Performer { console, placeholders, .. } = self.performer;
        let destination = &self.conceal_secrets();
        let path = match self.save_in(destination, destination.folder()) {
            Ok(path) => path,
            Err(error) => {
                let problem = format!("Cannot save to {}: {error}", destination.path.display());
                let path = self
                    .save_in(destination, &env::temp_dir())
                    .map_err(|_| RunnerError::UsageError(problem.clone()))?;
                console.say(Tone::Problem, format!("{problem}. The recording is at {} instead", path.display())).await;
                path
            }
        };
        let (action_count, failed_count) = (self.actions.len(), self.failed_count);
        if failed_count > 0 {
            console
                .say(Tone::Problem, format!("{failed_count} failed command(s) were left out of the recording"))
                .await;
        }
        console.say(Tone::Heading, format!("Saved {action_count} step(s) to {}", path.display())).await;
        let (path, name, secrets) =
            (path.display().to_string(), destination.name.clone(), placeholders.secrets.lock().names());
        console.send(&Envelope::RecordComplete { path, name, action_count, failed_count, ended_by, secrets }).await;
        Ok(())
    }

    fn save_in(&self, destination: &Destination, folder: &Path) -> io::Result<PathBuf> {
        let actions: Vec<_> = self.actions.iter().map(|kept| &kept.action).collect();
        let mut header = self.settings.emulated.clone();
        header.extend(
            (self.keeps_passwords_inline && self.has_typed_password).then(|| (file::INLINE_SECRETS, "true".into())),
        );
        let text = file::render(&destination.name, &self.url, &self.instruction, &header, &actions);
        let path = destination.save_in(folder, &text)?;
        self.performer
            .placeholders
            .secrets
            .lock()
            .save_beside(&path)
            .inspect_err(|_| drop(std::fs::remove_file(&path)))?;
        Ok(path)
    }
}
