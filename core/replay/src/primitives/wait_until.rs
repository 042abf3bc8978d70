use super::definition::{AgentRules, Element, Primitive, Role, Traits, Turn};
use kit_browser::{Class, Failure, Presence, Purpose, Target, UrlPattern};
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::Duration;
use ts_rs::TS;

/// Assert that an element (`locator`), the address (`url`, a glob) or a script's value (`js`) comes to a state.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct WaitUntil {
    kind: WaitKind,
    url: Option<UrlPattern>,
    js: Option<String>,
    #[schemars(skip)]
    interval_ms: Option<u32>,
}

impl Primitive for WaitUntil {
    const NAME: &'static str = "wait_until";
    const ELEMENT: Element = Element::Optional;
    const ADVICE_ON_UNKNOWN_ARGUMENT: Option<&'static str> =
        Some("a text or a state to wait for belongs in the locator");

    fn words(&self, target: &Target) -> String {
        match self.wait() {
            Ok(Wait::Element(presence)) => format!("wait until {target} is {presence}"),
            Ok(Wait::Url(pattern)) => format!("wait until the address matches {pattern}"),
            Ok(Wait::Script(js)) => format!("wait until {js}"),
            Ok(Wait::NetworkIdle) | Err(_) => "wait until the network is idle".into(),
        }
    }

    fn traits(&self) -> Traits {
        Traits {
            purpose: matches!(self.kind, WaitKind::Visible | WaitKind::Attached).then_some(Purpose::Wait),
            asserts_absence: matches!(self.kind, WaitKind::Hidden | WaitKind::Detached),
            interval: self.interval_ms.map(|ms| Duration::from_millis(ms.into())),
            ..Traits::of(if self.kind == WaitKind::NetworkIdle { Role::Waits } else { Role::Asserts })
        }
    }

    fn validate(&self, has_locator: bool) -> Result<(), String> {
        match self.wait()? {
            Wait::Element(_) if !has_locator => Err("missing field `locator`".into()),
            _ => Ok(()),
        }
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        if self.kind == WaitKind::Custom { rules.vet_script() } else { Ok(()) }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        match self.wait().map_err(|why| Class::InvalidCommand.because(why))? {
            Wait::Element(absence @ (Presence::Hidden | Presence::Detached)) => wait_for_absence(absence, turn).await,
            Wait::Element(presence) => turn.window.wait_for_element(turn.target, presence, turn.step).await,
            Wait::Url(pattern) => turn.window.wait_for_url(pattern, turn.step).await,
            Wait::NetworkIdle => turn.window.wait_for_quiet_network(turn.step).await,
            Wait::Script(js) => turn.window.wait_for_truth(js, turn.step).await,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
enum WaitKind {
    Visible,
    Hidden,
    Attached,
    Detached,
    Url,
    NetworkIdle,
    #[serde(alias = "js")]
    Custom,
}

enum Wait<'a> {
    Element(Presence),
    Url(&'a UrlPattern),
    NetworkIdle,
    Script(&'a str),
}

impl WaitUntil {
    fn wait(&self) -> Result<Wait<'_>, &'static str> {
        Ok(match self.kind {
            WaitKind::Visible => Wait::Element(Presence::Visible),
            WaitKind::Hidden => Wait::Element(Presence::Hidden),
            WaitKind::Attached => Wait::Element(Presence::Attached),
            WaitKind::Detached => Wait::Element(Presence::Detached),
            WaitKind::Url => Wait::Url(self.url.as_ref().ok_or("missing field `url`")?),
            WaitKind::NetworkIdle => Wait::NetworkIdle,
            WaitKind::Custom => Wait::Script(self.js.as_ref().ok_or("missing field `js`")?),
        })
    }
}

/// An error page, a blank page and a dialog in front all lack the element too, and prove nothing.
pub(super) async fn wait_for_absence(absence: Presence, turn: &mut Turn<'_>) -> Result<(), Failure> {
    let recorded = turn.action.evidence.as_ref().map(|evidence| &evidence.surroundings[..]).unwrap_or_default();
    turn.window.wait_for_absence(turn.target, absence, recorded, turn.step).await?;
    if let Some(read) = turn.host.failed_read(turn.action) {
        return Err(
            Class::EffectFailed.because(format!("{} is {absence}, but that proves nothing, since {read}", turn.target))
        );
    }
    if turn.host.observes() {
        turn.outcome.surroundings = turn.window.landmarks(turn.step).await?;
    }
    Ok(())
}
