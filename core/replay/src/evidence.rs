//! What a step leaves to show for itself.

use crate::{
    perform::Performer,
    protocol::{ActionResult, Evidence, Status},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use kit_browser::{Failure, ImageType, Shot, Step, Target, Window};
use kit_common::{text::clip, time::Timestamp};
use serde_json::Value;
use std::time::Duration;

const EVIDENCE_PATIENCE: Duration = Duration::from_millis(500);
/// A snapshot leaves out what is hidden from screen readers, such as the page behind a dialog.
const VISIBLE_TEXT: &str = "[document.body?.innerText, ...[...document.querySelectorAll('input, textarea')]\
    .filter(it => it.type !== 'password' && it.checkVisibility()).map(it => it.value)].join(' ')";
const EVIDENCE_CHARS: usize = 2000;

impl Performer<'_> {
    pub async fn write_up(
        &self,
        window: &Window,
        name: &str,
        started_at: Timestamp,
        value: Option<Value>,
        error: Option<Failure>,
    ) -> ActionResult {
        let mut result = self.result_of(name, started_at, value, error);
        let (evidence, effects) = (&mut result.evidence, window.take_effects());
        evidence.dialogs = Some(effects.dialogs).filter(|dialogs| !dialogs.is_empty());
        evidence.opened_page = effects.opened_page;
        if result.error.is_some() && !self.is_recording {
            evidence.page_url = window.url().ok();
            let (page, step) = (Target::default(), Step::new(EVIDENCE_PATIENCE));
            let snapshot = self.console.interrupt.run_until_cancelled(window.snapshot(&page, &step)).await;
            evidence.snapshot = snapshot.and_then(Result::ok).map(|yaml| clip(&yaml, EVIDENCE_CHARS).into());
        }
        result
    }

    pub fn result_of(
        &self,
        name: &str,
        started_at: Timestamp,
        value: Option<Value>,
        error: Option<Failure>,
    ) -> ActionResult {
        let (status, evidence) = (Status::of(error.is_none()), Evidence { result: value, ..Evidence::default() });
        ActionResult {
            primitive: name.into(),
            title: name.into(),
            arm: Vec::new(),
            status,
            started_at,
            completed_at: Timestamp::now(),
            error,
            evidence,
        }
    }

    /// As a JPEG in base64. None if the page shows a secret, which a picture cannot mask.
    pub async fn picture(&self, window: &Window, patience: Duration) -> Option<String> {
        let step = Step::new(patience);
        let mut text = window.snapshot(&Target::default(), &step).await.ok()?;
        text += window.evaluate(VISIBLE_TEXT, &step).await.ok()?.as_str()?;
        (self.console.masking.lock().hidden(text.clone()) == text).then_some(())?;
        let shot = Shot { r#type: Some(ImageType::Jpeg), quality: Some(60), ..Shot::default() };
        window.screenshot(None, &shot, &step).await.ok().map(|image| BASE64_STANDARD.encode(image))
    }
}
