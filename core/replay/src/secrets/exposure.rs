//! Whether a page shows a secret, which a picture could not mask.

use super::masking::Masking;
use kit_browser::{Failure, Step, Target, Window};

pub async fn shows_secret(window: &Window, masking: &Masking, step: &Step<'_>) -> Result<bool, Failure> {
    if !masking.lock().has_secrets() {
        return Ok(false);
    }
    // A snapshot has generated text, but leaves out the page behind a dialog.
    let text = window.snapshot(&Target::default(), step).await? + &window.holdings(step).await?.shown;
    Ok(masking.would_hide(&text))
}
