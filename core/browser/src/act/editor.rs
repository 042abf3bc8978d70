//! Fills an editor that keeps its text in a model of its own, which only its own commands reach.

use super::{
    find::{Found, accept},
    keys::Chord,
};
use crate::{
    cdp::commands::InsertText,
    locate::Target,
    page::Window,
    script::{Call, FieldKind, Gesture, Look},
    step::{Attempt, Step},
};
use std::time::Duration;

/// How long an editor gets to take in a text.
const EDITOR_PATIENCE: Duration = Duration::from_secs(2);
const SELECT_ALL: &[&str] = &["ControlOrMeta", "a"];

impl Window {
    /// The text is pasted, since an editor indents and closes brackets in what is typed.
    pub(super) async fn fill_editor(&self, found: &Found, target: &Target, text: &str, step: &Step<'_>) -> Attempt<()> {
        let ask = async |call: Call<'_>| accept(found.world.ask(&call).await?, target, found.used);
        let press = |keys: &'static [&str]| self.deliver(found, Gesture::Keys, |it| it.press(&Chord::of_keys(keys)));
        press(SELECT_ALL).await?;
        match ask(Call::Paste { text }).await? {
            Look::Done => {}
            _ if text.is_empty() => press(&["Backspace"]).await?,
            _ => self.deliver(found, Gesture::Keys, |input| input.send([InsertText { text: text.into() }])).await?,
        }

        let reads_selection = matches!(found.look, Look::Field { kind: FieldKind::CodeEditor, .. });
        let confirmation = Step::new(step.remaining().min(EDITOR_PATIENCE));
        let confirmed = confirmation.retry(format!("to fill {target}"), |_| async {
            if reads_selection {
                ask(Call::GuardEditor).await?;
                press(SELECT_ALL).await?;
            }
            ask(Call::ConfirmText { text }).await
        });
        confirmed.await?;
        if reads_selection {
            ask(Call::GuardEditor).await?;
            press(&["ArrowRight"]).await?;
        }
        Ok(())
    }
}
