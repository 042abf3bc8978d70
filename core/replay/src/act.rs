//! What each primitive does.

use crate::{
    action::{Action, Branch},
    perform::{Outcome, Pace, Performer},
    primitive::{Op, Primitive, Screenshot, Wait},
    uploads,
};
use futures::{FutureExt, future::BoxFuture};
use kit_browser::{Class, Failure, Step, Target, Window, off_limits, origin_of_address, take_credentials};
use serde_json::{Value, json};
use std::path::{self, Path};
use tokio::fs;

impl Performer<'_> {
    pub async fn act(
        &self,
        window: &Window,
        action: &Action,
        step: &Step<'_>,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let Primitive { op, target, .. } = &action.primitive;
        let permit = |origin: &str| self.permit(window, action, origin);
        let is_typing = matches!(op, Op::Fill { .. } | Op::Type { .. } | Op::Press { .. });
        if (action.has_secret || self.is_recording) && !is_typing {
            let address = if let Op::Navigate { url } = op { window.resolve(url)?.into() } else { window.url()? };
            let origin = outcome.origin.insert(origin_of_address(&address));
            if action.has_secret {
                permit(origin)?;
            }
        }
        match op {
            Op::Click(click) => window.click(target, click, step).await?,
            Op::Hover {} => window.hover(target, step).await?,
            Op::CheckBox { checked } => window.set_checked(target, *checked, step).await?,
            Op::Press { key } => {
                let field = window.press(key, action.primitive.named_target(), &permit, step).await?;
                outcome.origin = Some(field.origin);
                outcome.password_key = field.is_password.then(|| key.clone());
            }
            Op::Type { text } => {
                let fields = window.type_text(text, action.primitive.named_target(), &permit, step).await?;
                let hidden = text.chars().zip(&fields).filter(|(key, field)| field.is_password && !key.is_control());
                outcome
                    .passwords
                    .extend(Some(hidden.map(|(key, _)| key).collect::<String>()).filter(|it| !it.is_empty()));
                outcome.origin = fields.into_iter().next().map(|field| field.origin);
                outcome.typed.push(text.clone());
            }
            Op::Select { value } => window.select(target, value, step).await?,
            Op::Navigate { url } => {
                let password = take_credentials(&mut window.resolve(url)?).map(|it| it.password);
                outcome.passwords.extend(password.filter(|it| !it.is_empty()));
                window.navigate(url, step).await?;
            }
            Op::Fill { value } => {
                let filled = window.fill(target, value, &permit, step).await?;
                outcome.origin = Some(filled.origin);
                outcome.typed.push(value.clone());
                outcome.passwords.extend((filled.is_password && !value.is_empty()).then(|| value.clone()));
            }
            Op::Upload { files } => {
                let files: Result<Vec<_>, _> =
                    files.iter().map(|file| uploads::resolve(file, self.test_folder)).collect();
                window.upload(target, &files?, step).await?;
            }
            Op::WaitUntil(Wait::Element(presence)) => window.wait_for_element(target, *presence, step).await?,
            Op::WaitUntil(Wait::Url(pattern)) => window.wait_for_url(pattern, step).await?,
            Op::WaitUntil(Wait::NetworkIdle) => window.wait_for_quiet_network(step).await?,
            Op::WaitUntil(Wait::Custom(js)) => window.wait_for_truth(js, step).await?,
            Op::Evaluate { js } => match window.evaluate(js, step).await? {
                Value::String(text) if text.starts_with("nf:") => return Err(Class::CheckFailed.because(text)),
                value => outcome.value = Some(value),
            },
            Op::Snapshot {} => outcome.value = Some(window.snapshot(target, step).await?.into()),
            Op::Url {} => outcome.value = Some(window.url()?.into()),
            Op::PageErrors { clear } => outcome.value = Some(window.page_errors(*clear != Some(false)).into()),
            Op::Screenshot(shot) => {
                outcome.value = Some(save_screenshot(window, action.primitive.named_target(), shot, step).await?)
            }
            Op::Ask(question) => self.ask(window, question, step, outcome).await?,
            Op::Branch(branch) => self.branch(window, branch, outcome).await?,
        }
        Ok(())
    }

    /// Whether a document of this origin may be given what the action holds.
    fn permit(&self, window: &Window, action: &Action, origin: &str) -> Result<(), Failure> {
        let is_for_sign_in = self.sign_in_origins.iter().any(|it| it == origin);
        match action.secret_origin.as_ref().filter(|_| action.has_secret && !is_for_sign_in) {
            Some(allowed) if allowed != origin => Err(Class::ElementNotActionable
                .because(format!("The secret belongs to {allowed}, and was withheld from a page of {origin}"))),
            _ if (action.has_secret || origin.starts_with("http")) && !window.admits(origin) => Err(off_limits(origin)),
            _ => Ok(()),
        }
    }

    /// Boxed, since it is part of `act` and calls it.
    fn test<'a>(
        &'a self,
        window: &'a Window,
        condition: &'a Action,
        step: &'a Step<'a>,
    ) -> BoxFuture<'a, Result<(), Failure>> {
        async move { self.act(window, condition, step, &mut Outcome::default()).await }.boxed()
    }

    async fn branch(&self, window: &Window, branch: &Branch, outcome: &mut Outcome) -> Result<(), Failure> {
        // A condition that was cut short would choose the wrong arm.
        let step = Performer { may_heal: false, deadline: None, ..*self }
            .step_for(&branch.condition, Pace::Saved { next: None });
        let (taken, arm) = match self.test(window, &branch.condition, &step).await {
            Ok(()) => ("then", &branch.then),
            Err(failure) if failure.class == Class::Timeout => {
                window.ensure_responding().await?;
                ("else", &branch.otherwise)
            }
            Err(failure) => return Err(failure),
        };
        let (mut results, mut failure) = (Vec::new(), None);
        for action in arm {
            let performed = self.perform(window, action, Pace::Saved { next: None }).await;
            if !performed.outcome.passwords.is_empty() {
                outcome.origin = performed.outcome.origin;
            }
            outcome.passwords.extend(performed.outcome.passwords);
            outcome.typed.extend(performed.outcome.typed);
            outcome.heal_count += performed.outcome.heal_count;
            failure = performed.result.error.clone();
            results.push(performed.result);
            if failure.is_some() {
                break;
            }
        }
        outcome.value = Some(json!({ "branch": taken, "actions": results }));
        outcome.arm = results;
        failure.map_or(Ok(()), Err)
    }
}

async fn save_screenshot(
    window: &Window,
    target: Option<&Target>,
    shot: &Screenshot,
    step: &Step<'_>,
) -> Result<Value, Failure> {
    let image = window.screenshot(target, &shot.options, step).await?;
    let saved = async {
        let path = path::absolute(&shot.path)?;
        fs::create_dir_all(path.parent().unwrap_or(Path::new("/"))).await?;
        fs::write(&path, &image).await.map(|()| json!({ "path": path.to_string_lossy() }))
    };
    saved.await.map_err(|error| Class::InvalidCommand.because(format!("Cannot save {}: {error}", shot.path.display())))
}
