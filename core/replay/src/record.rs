use crate::{
    action::SavedAction,
    console::{Console, Tone},
    file::{self, Destination},
    options::{RecordOptions, Settings, page_address},
    pause::Turn,
    perform::{Outcome, Performer, interrupted},
    placeholders::Placeholders,
    protocol::{Arrival, EndedBy, Envelope, Pause, RunnerError},
    secrets::Secrets,
};
use kit_browser::{Browser, Class, Trace, Window};
use serde_json::Value;
use std::{env, io, path::Path, path::PathBuf};
use url::Url;

struct Recorder<'a> {
    performer: Performer<'a>,
    destination: &'a Destination,
    settings: &'a Settings,
    /// As it was given.
    url: String,
    instruction: String,
    keeps_passwords_inline: bool,
    has_typed_password: bool,
    actions: Vec<(SavedAction, Option<Trace>)>,
    failed_count: usize,
}

pub async fn record(options: RecordOptions, console: &Console) -> Result<bool, RunnerError> {
    let placeholders =
        &Placeholders::new(page_address(&options.url).map_err(RunnerError::UsageError)?, Secrets::default());
    let settings = &options.browser.check()?;
    let destination = &Destination::choose(options.name, options.out, &options.instruction)?;
    let browser = Browser::start(settings.headless)?;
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

/// Puts secrets' names in place of their values, in a `fill` or in a branch's arms. Tells whether it did.
fn name_secrets(primitive: &str, args: &mut Value, secrets: &Secrets) -> bool {
    let mut has_named = false;
    for arm in ["then", "else"].into_iter().filter(|_| primitive == "branch") {
        for action in args.get_mut(arm).and_then(Value::as_array_mut).into_iter().flatten() {
            let primitive = action["primitive"].as_str().unwrap_or_default().to_owned();
            has_named |= action.get_mut("args").is_some_and(|args| name_secrets(&primitive, args, secrets));
        }
    }
    // By value rather than by field, since a "show password" switch turns the field into a plain one.
    let name = args["value"].as_str().filter(|_| primitive == "fill").and_then(|text| secrets.name_of(text));
    name.map(|name| args["value"] = format!("{{{{secret.{name}}}}}").into()).is_some() || has_named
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
        console.say(Tone::Heading, format!("Recording {} at {}", self.destination.name, self.url)).await;
        browser.ready().await?;
        let opened = async {
            let window = browser
                .open_window(self.settings.storage.as_ref(), &self.settings.emulation_over(Default::default()), None)
                .await?;
            self.performer.open(&window, placeholders.base_url.as_str()).await?;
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
        let secrets = self.performer.hand_over(&window);
        let (session_name, brief) = (self.destination.name.clone(), placeholders.hidden(self.instruction.clone()));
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

    fn keep(&mut self, mut action: SavedAction, outcome: Outcome, mut has_secret: bool) {
        let placeholders = self.performer.placeholders;
        self.has_typed_password |= !has_secret && !outcome.passwords.is_empty();
        if !has_secret && !self.keeps_passwords_inline {
            let secrets = &mut placeholders.secrets.lock();
            outcome.passwords.iter().for_each(|password| drop(secrets.keep(&self.destination.name, password)));
            has_secret = name_secrets(&action.primitive, &mut action.args, secrets);
        }
        action.secret_origin = outcome.origin.filter(|origin| has_secret && *origin != placeholders.base_origin());
        self.actions.push((action, outcome.trace));
    }

    async fn finish(mut self, ended_by: EndedBy) -> Result<(), RunnerError> {
        let Performer { console, placeholders, .. } = self.performer;
        // Only now are all the secrets known.
        let hidden = |text: String| if self.keeps_passwords_inline { text } else { placeholders.hidden(text) };
        for (action, trace) in &mut self.actions {
            action.description = action.description.take().map(hidden);
            trace.take().into_iter().for_each(|trace| action.keep_trace(trace, hidden));
        }
        self.instruction = hidden(self.instruction.clone());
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
        let actions: Vec<_> = self.actions.iter().map(|(action, _)| action).collect();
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
