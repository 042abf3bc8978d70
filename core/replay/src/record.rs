use crate::{
    action::SavedAction,
    console::{Console, Tone},
    file::{self, Destination},
    options::{RecordOptions, Settings, page_address},
    pause::Turn,
    perform::{Performed, Performer, interrupted},
    placeholders::Placeholders,
    protocol::{Arrival, EndedBy, Envelope, Pause, RunnerError},
    secrets::Secrets,
};
use kit_browser::{Browser, Class, Window};
use std::{env, io, path::Path, path::PathBuf};
use url::Url;

struct Recorder<'a> {
    performer: Performer<'a>,
    destination: Destination,
    /// As it was given.
    url: String,
    instruction: String,
    keeps_passwords_inline: bool,
    actions: Vec<SavedAction>,
    failed_count: usize,
}

pub async fn record(options: RecordOptions, console: &mut Console) -> Result<bool, RunnerError> {
    let base_url = page_address(&options.url).map_err(RunnerError::UsageError)?;
    let settings = options.browser.check()?;
    let destination = Destination::choose(options.name, options.out, &options.instruction)?;
    let browser = Browser::start(settings.headless)?;
    let recorder = Recorder {
        performer: Performer {
            console,
            placeholders: Placeholders { base_url, secrets: Secrets::default() },
            timeout: settings.timeout,
            test_folder: destination.folder().into(),
            is_recording: true,
        },
        destination,
        url: options.url,
        instruction: options.instruction,
        keeps_passwords_inline: options.inline_secrets.unwrap_or_default(),
        actions: Vec::new(),
        failed_count: 0,
    };
    let outcome = recorder.record(&browser, &settings).await;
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
    async fn record(mut self, browser: &Browser, settings: &Settings) -> Result<bool, RunnerError> {
        let Some(window) = self.performer.console.interrupt.run_until_cancelled(self.open(browser, settings)).await
        else {
            self.performer.announce_abort(&interrupted(), 0).await;
            return Ok(false);
        };
        let window = window?;
        loop {
            match self.performer.take_turn(&window).await {
                Turn::Answered { performed, recordable: Some(action), has_secret } => {
                    self.keep(action, *performed, has_secret)
                }
                Turn::Answered { performed, .. } => self.failed_count += usize::from(performed.result.error.is_some()),
                Turn::Ended(ended_by) => return self.finish(ended_by).await.map(|()| true),
                Turn::Aborted(failure) => {
                    self.performer.console.say(Tone::Problem, "The recording was discarded".into()).await;
                    self.performer.announce_abort(&failure, 0).await;
                    return Ok(false);
                }
            }
        }
    }

    async fn open(&self, browser: &Browser, settings: &Settings) -> Result<Window, RunnerError> {
        let Performer { console, placeholders, .. } = &self.performer;
        console.say(Tone::Heading, format!("Recording {} at {}", self.destination.name, self.url)).await;
        browser.ready().await?;
        let opened = async {
            let window = browser.open_window(settings.storage.as_ref()).await?;
            self.performer.open(&window).await?;
            window.url().map(|page_url| (window, page_url))
        };
        let (window, page_url) = opened.await.map_err(|failure| match failure.class {
            Class::BrowserError => RunnerError::BrowserError(failure.detail),
            _ => RunnerError::NavigationFailed(failure.detail),
        })?;
        let arrival = Arrival {
            requested_url: Some(self.url.clone()),
            redirected: Some(is_redirect(&placeholders.base_url, &page_url)),
            page_errors: Some(window.take_diagnostics().page_errors.into()),
        };
        let (session_name, brief) = (self.destination.name.clone(), self.instruction.clone());
        console
            .send(&Envelope::AgenticPause(Pause { session_name, brief, page_url, arrival, ..Pause::default() }))
            .await;
        Ok(window)
    }

    fn keep(&mut self, mut action: SavedAction, performed: Performed, mut has_secret: bool) {
        let placeholders = &mut self.performer.placeholders;
        if !has_secret && !self.keeps_passwords_inline && action.primitive == "fill" {
            let name = match &performed.password {
                Some(password) => Some(placeholders.secrets.keep(&self.destination.name, password)),
                // A "show password" switch turns the field into a plain one.
                None => {
                    action.args["value"].as_str().and_then(|text| placeholders.secrets.name_of(text)).map(String::from)
                }
            };
            if let Some(name) = name {
                action.args["value"] = format!("{{{{secret.{name}}}}}").into();
                has_secret = true;
            }
        }
        action.secret_origin = performed.origin.filter(|origin| has_secret && *origin != placeholders.base_origin());
        self.actions.push(action);
    }

    async fn finish(mut self, ended_by: EndedBy) -> Result<(), RunnerError> {
        let Performer { console, placeholders: Placeholders { secrets, .. }, .. } = &self.performer;
        if !self.keeps_passwords_inline {
            secrets.mask.hide(&mut self.instruction);
            self.actions.iter_mut().flat_map(|action| &mut action.description).for_each(|text| secrets.mask.hide(text));
        }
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
        let (path, name, secrets) = (path.display().to_string(), self.destination.name.clone(), secrets.names());
        console.send(&Envelope::RecordComplete { path, name, action_count, failed_count, ended_by, secrets }).await;
        Ok(())
    }

    fn save_in(&self, folder: &Path) -> io::Result<PathBuf> {
        let text = file::render(&self.destination.name, &self.url, &self.instruction, &self.actions);
        let path = self.destination.save_in(folder, &text)?;
        self.performer.placeholders.secrets.save_beside(&path).inspect_err(|_| drop(std::fs::remove_file(&path)))?;
        Ok(path)
    }
}
