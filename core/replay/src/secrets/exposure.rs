//! Whether a picture of the page would show a secret, which no mask could take out of it.

use super::masking::Masking;
use kit_browser::{Failure, Step, Target, Window};

/// A snapshot leaves out what is hidden from screen readers, such as the page behind a dialog.
const VISIBLE_TEXT: &str = "[document.body?.innerText, ...[...document.querySelectorAll('input, textarea')]\
    .filter(it => it.type !== 'password' && it.checkVisibility()).map(it => it.value)].join(' ')";

pub async fn shows_secret(window: &Window, masking: &Masking, step: &Step<'_>) -> Result<bool, Failure> {
    let mut text = window.snapshot(&Target::default(), step).await?;
    let visible = window.evaluate(VISIBLE_TEXT, step).await?;
    let Some(visible) = visible.as_str() else { return Ok(true) };
    text += visible;
    Ok(masking.lock().hidden(text.clone()) != text)
}
