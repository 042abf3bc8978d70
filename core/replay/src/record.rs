use crate::{
    action::SavedAction,
    console::{Console, Tone},
    file::{self, Destination},
    options::{RecordOptions, Settings, page_address},
    passwords,
    pause::Turn,
    perform::{Outcome, Performer, interrupted},
    placeholders::Placeholders,
    protocol::{Arrival, EndedBy, Envelope, Pause, RunnerError},
    secrets::Secrets,
    start_browser,
};
use kit_browser::{Browser, Class, Trace, Window};
use kit_common::mask::Mask;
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
    failed_count: usize,
}

pub async fn record(options: RecordOptions, console: &Console) -> Result<bool, RunnerError> {
    let placeholders =
        &Placeholders::new(page_address(&options.url).map_err(RunnerError::UsageError)?, Secrets::default());
    let settings = &options.browser.check()?;
    let destination = &Destination::choose(options.name, options.out, &options.instruction)?;
    console
        .say(Tone::Heading, format!("Recording {} at {}", destination.name, placeholders.hidden(options.url.clone())))
        .await;
    let browser = start_browser(settings.headless, console).await?;
    let recorder = Recorder {
        performer: Performer {
            console,
            placeholders,
            profile: None,
            timeout: settings.timeout,
            deadline: None,
            guard: settings.guard.as_ref(),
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
        has_typed_password: false,
        actions: Vec::new(),
        failed_count: 0,
    };
    let outcome = recorder.record(&browser).await;
    browser.close().await;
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
    async fn record(mut self, browser: &Browser) -> Result<bool, RunnerError> {
        let Some(window) = self.performer.console.interrupt.run_until_cancelled(self.open(browser)).await else {
            self.performer.announce_abort(&interrupted()).await;
            return Ok(false);
        };
        let window = window?;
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

    async fn open(&self, browser: &Browser) -> Result<Window, RunnerError> {
        let Performer { console, placeholders, .. } = &self.performer;
        let opened = async {
            let window = browser
                .open_window(self.settings.storage.as_ref(), &self.settings.emulation_over(Default::default()), None)
                .await?;
            self.performer.open(&window, placeholders.base_url.as_str()).await?;
            window.url().map(|page_url| (window, page_url))
        };
        let (window, page_url) = opened.await.map_err(|failure| match failure.class {
            Class::BrowserError => RunnerError::BrowserError(failure.detail),
            _ => RunnerError::NavigationFailed(placeholders.hidden(failure.detail)),
        })?;
        let arrival = Arrival {
            requested_url: Some(placeholders.hidden(self.url.clone())),
            redirected: Some(is_redirect(&placeholders.base_url, &page_url)),
            page_errors: Some(window.page_errors(false)),
        };
        let secrets = self.performer.hand_over(&window);
        let (session_name, brief) = (self.destination.name.clone(), placeholders.hidden(self.instruction.clone()));
        console
            .send(&Envelope::AgenticPause(Pause {
                session_name,
                brief,
                page_url: placeholders.hidden(page_url),
                arrival,
                secrets,
                ..Pause::default()
            }))
            .await;
        Ok(window)
    }

    fn keep(&mut self, action: SavedAction, outcome: Outcome, has_secret: bool) {
        let passwords = [outcome.passwords, passwords::in_arms(&action, &outcome.typed)].concat();
        self.has_typed_password |= !has_secret && !passwords.is_empty();
        if !has_secret && !self.keeps_passwords_inline {
            let secrets = &mut self.performer.placeholders.secrets.lock();
            for password in passwords {
                secrets.keep(&self.destination.name, &password);
            }
        }
        let known_count = self.performer.placeholders.secrets.lock().captured().len();
        self.actions.push(Kept { action, trace: outcome.trace, origin: outcome.origin, has_secret, known_count });
    }

    /// Only at the end are all the secrets known.
    fn conceal_secrets(&mut self) {
        let placeholders = self.performer.placeholders;
        let (secrets, no_mask) = (&mut *placeholders.secrets.lock(), Mask::default());
        for Kept { action, origin, has_secret, known_count, .. } in &mut self.actions {
            *has_secret |= passwords::name(action, *known_count, &self.destination.name, secrets);
            action.secret_origin = origin.take().filter(|origin| *has_secret && *origin != placeholders.base_origin());
        }
        let mask = if self.keeps_passwords_inline { &no_mask } else { &secrets.mask };
        for Kept { action, trace, .. } in &mut self.actions {
            action.description.iter_mut().for_each(|text| mask.hide(text));
            trace.take().into_iter().for_each(|trace| action.keep_trace(trace, mask));
        }
        mask.hide(&mut self.instruction);
    }

    async fn finish(mut self, ended_by: EndedBy) -> Result<(), RunnerError> {
        let Performer { console, placeholders, .. } = self.performer;
        self.conceal_secrets();
        let path = match self.save_in(self.destination.folder()) {
            Ok(path) => path,
            Err(error) => {
                let problem = format!("Cannot save to {}: {error}", self.destination.path.display());
                let path = self.save_in(&env::temp_dir()).map_err(|_| RunnerError::UsageError(problem.clone()))?;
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
            (path.display().to_string(), self.destination.name.clone(), placeholders.secrets.lock().names());
        console.send(&Envelope::RecordComplete { path, name, action_count, failed_count, ended_by, secrets }).await;
        Ok(())
    }

    fn save_in(&self, folder: &Path) -> io::Result<PathBuf> {
        let actions: Vec<_> = self.actions.iter().map(|kept| &kept.action).collect();
        let mut header = self.settings.emulated.clone();
        header.extend(
            (self.keeps_passwords_inline && self.has_typed_password).then(|| (file::INLINE_SECRETS, "true".into())),
        );
        let text = file::render(&self.destination.name, &self.url, &self.instruction, &header, &actions);
        let path = self.destination.save_in(folder, &text)?;
        self.performer
            .placeholders
            .secrets
            .lock()
            .save_beside(&path)
            .inspect_err(|_| drop(std::fs::remove_file(&path)))?;
        Ok(path)
    }
}
