//! A picture of the page, for a report or for a model.

use super::perform::Session;
use crate::secrets::shows_secret;
use base64::{Engine, prelude::BASE64_STANDARD};
use kit_browser::{Class, Failure, ImageType, Shot, Step};

impl Session {
    /// As a JPEG in base64. Fails if the page shows a secret, which a picture cannot mask.
    pub(crate) async fn picture(&self) -> Result<String, Failure> {
        let (Self { window, context, .. }, step) = (self, Step::new(self.context.settings.picture_patience));
        if shows_secret(window, &context.console.masking, &step).await? {
            return Err(Class::InvalidCommand.because("The page shows a secret, so it has no picture"));
        }
        let shot = Shot { format: ImageType::Jpeg, quality: Some(60), ..Shot::default() };
        window.screenshot(None, &shot, &step).await.map(|image| BASE64_STANDARD.encode(image))
    }
}
