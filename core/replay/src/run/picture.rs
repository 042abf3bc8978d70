//! A picture of the page where a test failed.

use crate::session::Session;
use base64::{Engine, prelude::BASE64_STANDARD};
use kit_browser::{ImageType, Shot, Step, Target};

/// A snapshot leaves out what is hidden from screen readers, such as the page behind a dialog.
const VISIBLE_TEXT: &str = "[document.body?.innerText, ...[...document.querySelectorAll('input, textarea')]\
    .filter(it => it.type !== 'password' && it.checkVisibility()).map(it => it.value)].join(' ')";

/// As a JPEG in base64. None if the page shows a secret, which a picture cannot mask.
pub async fn picture(Session { window, context, .. }: &Session) -> Option<String> {
    let step = Step::new(context.settings.picture_patience);
    let mut text = window.snapshot(&Target::default(), &step).await.ok()?;
    text += window.evaluate(VISIBLE_TEXT, &step).await.ok()?.as_str()?;
    if context.console.masking.lock().hidden(text.clone()) != text {
        return None;
    }
    let shot = Shot { format: ImageType::Jpeg, quality: Some(60), ..Shot::default() };
    window.screenshot(None, &shot, &step).await.ok().map(|image| BASE64_STANDARD.encode(image))
}
