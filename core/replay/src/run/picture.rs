//! A picture of the page where a test failed.

use crate::{secrets::shows_secret, session::Session};
use base64::{Engine, prelude::BASE64_STANDARD};
use kit_browser::{ImageType, Shot, Step};

/// As a JPEG in base64. None if the page shows a secret, which a picture cannot mask.
pub async fn picture(Session { window, context, .. }: &Session) -> Option<String> {
    let step = Step::new(context.settings.picture_patience);
    if shows_secret(window, &context.console.masking, &step).await.ok()? {
        return None;
    }
    let shot = Shot { format: ImageType::Jpeg, quality: Some(60), ..Shot::default() };
    window.screenshot(None, &shot, &step).await.ok().map(|image| BASE64_STANDARD.encode(image))
}
