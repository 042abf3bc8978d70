use super::definition::{AgentRules, Primitive, Traits, Turn};
use kit_browser::{Failure, HistoryMove, Target, off_limits, origin_of, take_credentials};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

/// Open an address, which may be relative, or move in the `history`.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Navigate {
    url: Option<String>,
    history: Option<HistoryMove>,
    /// The HTTP status to expect, where that is 400 or more.
    status: Option<u16>,
}

impl Primitive for Navigate {
    const NAME: &'static str = "navigate";
    fn words(&self, _: &Target) -> String {
        self.history
            .map_or_else(|| format!("navigate to {}", self.url.as_deref().unwrap_or_default()), |way| way.to_string())
    }

    fn traits(&self) -> Traits {
        Traits { permits_itself: true, ..Traits::default() }
    }

    fn validate(&self, _: bool) -> Result<(), String> {
        match (&self.url, self.history) {
            (None, None) => Err("missing field `url`; or give `history`".into()),
            (Some(_), Some(_)) => Err("give `url` or `history`, not both".into()),
            _ => Ok(()),
        }
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        let Some(address) = &self.url else { return Ok(()) };
        let origin = origin_of(&rules.window.resolve(address)?);
        if origin.starts_with("http") && rules.window.admits(&origin) { Ok(()) } else { Err(off_limits(&origin)) }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        match self.history {
            Some(way) => turn.window.move_in_history(way, turn.step).await?,
            None => open(self.url.as_deref().unwrap_or_default(), turn).await?,
        }
        turn.outcome.status = turn.window.status().filter(|status| *status >= 400);
        if turn.host.is_recording() && self.status.is_none() {
            return Ok(());
        }
        turn.window.ensure_status(self.status)
    }
}

async fn open(address: &str, turn: &mut Turn<'_>) -> Result<(), Failure> {
    let mut url = turn.window.resolve(address)?;
    if turn.action.has_secret {
        turn.permit()(&origin_of(&url))?;
    }
    turn.outcome.origin = Some(origin_of(&url));
    let password = take_credentials(&mut url).map(|credentials| credentials.password);
    turn.outcome.passwords.extend(password.filter(|password| !password.is_empty()));
    turn.window.navigate(address, turn.step).await
}
