use super::definition::{AgentRules, Primitive, Traits, Turn};
use kit_browser::{Failure, Target, off_limits, origin_of, take_credentials};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Open an address, which may be relative.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Navigate {
    url: String,
    /// The HTTP status to expect, where that is 400 or more.
    status: Option<u16>,
}

impl Primitive for Navigate {
    const NAME: &'static str = "navigate";
    fn words(&self, _: &Target) -> String {
        format!("navigate to {}", self.url)
    }

    fn traits(&self) -> Traits {
        Traits { permits_itself: true, ..Traits::default() }
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        let origin = origin_of(&rules.window.resolve(&self.url)?);
        if origin.starts_with("http") && rules.window.admits(&origin) { Ok(()) } else { Err(off_limits(&origin)) }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let mut url = turn.window.resolve(&self.url)?;
        if turn.action.has_secret {
            turn.permit()(&origin_of(&url))?;
        }
        turn.outcome.origin = Some(origin_of(&url));
        let password = take_credentials(&mut url).map(|credentials| credentials.password);
        turn.outcome.passwords.extend(password.filter(|password| !password.is_empty()));
        turn.window.navigate(&self.url, turn.step).await?;
        turn.outcome.status = turn.window.status().filter(|status| *status >= 400);
        if turn.host.is_recording() && self.status.is_none() {
            return Ok(());
        }
        turn.window.ensure_status(self.status)
    }
}
