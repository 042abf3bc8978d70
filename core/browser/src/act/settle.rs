//! Waits out what an action set going: its frame, its tasks and its navigation.

use crate::{
    cdp::commands::StopLoading,
    failure::{Class, Failure},
    page::{Frame, Navigation, Tab, Window},
    script::{Call, Look, World},
    step::Step,
};
use std::time::Duration;
use tokio::time::Instant;

/// Many pages wire up their controls on load, but one stuck image should not stop a test.
const LOAD_PATIENCE: Duration = Duration::from_secs(5);

impl Step<'_> {
    /// Until when to wait for the frame's next document, if one is coming.
    pub(super) fn arrival_time(&self, frame: &Frame) -> Option<Instant> {
        let until = match &frame.navigation {
            Navigation::Idle => return None,
            Navigation::Requested(_) => frame.navigation.lapses_at()?,
            Navigation::Started { .. } => self.deadline(),
            Navigation::Loading(since) => *since + LOAD_PATIENCE,
        };
        Some(until.min(self.deadline()))
    }
}

/// The frames whose navigation is the action's doing.
fn affected<'a>(tab: &'a Tab, acted_in: &'a World) -> impl Iterator<Item = &'a Frame> {
    let concerns = |id: &String, frame: &Frame| *id == tab.id || **id == *acted_in.frame || frame.is_led_by_user;
    tab.frames.iter().filter(move |(id, frame)| concerns(id, frame)).map(|(_, frame)| frame)
}

impl Window {
    /// `always_frame` is for input that Chrome follows with a frame. Otherwise one is awaited only if the page stirs.
    pub(super) async fn settle(&self, world: &World, always_frame: bool, step: &Step<'_>) -> Result<(), Failure> {
        const GOAL: &str = "for the page to finish with the step";
        let main = self.with_tab(|tab| tab.main_frame().world.clone())?.filter(|main| main.id != world.id);
        self.update(|state| state.input_world = Some(world.clone()));
        let next = step.next.filter(|_| main.is_none()).map(|target| &target.0[..]);
        let settled = async {
            let outcome = world.ask(&Call::Settle { always_frame, next }).await;
            // A frame often passes what happened on to its parent.
            if let Some(main) = &main {
                let _ = main.ask(&Call::Settle { always_frame: false, next: None }).await;
            }
            outcome
        };
        // Chrome holds back all calls to a page that is navigating.
        let is_leaving = |tab: &Tab| affected(tab, world).any(|it| matches!(it.navigation, Navigation::Started { .. }));
        let is_closing = async {
            tokio::select! {
                outcome = settled => matches!(outcome, Ok(Look::Closing)),
                () = self.until(|state| state.current_tab().map_or(true, is_leaving)) => false,
            }
        };
        if step.unless_hung(GOAL, is_closing).await? {
            self.wait(|tab| tab.frames.contains_key(&*world.frame).then(|| step.deadline())).await.ok();
            return Ok(());
        }

        self.wait(|tab| {
            affected(tab, world).filter_map(|frame| step.arrival_time(frame)).filter(|at| *at > Instant::now()).min()
        })
        .await?;
        let stuck = self.with_tab(|tab| {
            affected(tab, world).find_map(|frame| match &frame.navigation {
                Navigation::Started { url, .. } => Some(url.clone()),
                _ => None,
            })
        })?;
        if let Some(url) = stuck {
            self.with_tab(|tab| tab.session.post(StopLoading {}))?;
            return Err(step.gave_up(Class::Timeout, GOAL, format!("{url} did not answer")));
        }
        self.ensure_fetched()
    }

    /// Fails once for a page that could not be fetched, so that the next action can leave it.
    pub(super) fn ensure_fetched(&self) -> Result<(), Failure> {
        self.ensure_no_error_page().or_else(|failure| {
            let was_told = self.update(|state| {
                let tab = state.tabs.iter_mut().find(|tab| tab.id == state.current)?;
                Some(std::mem::replace(&mut tab.frames.get_mut(&state.current)?.is_fetch_error_told, true))
            });
            if was_told == Some(true) { Ok(()) } else { Err(failure) }
        })
    }

    /// Nothing of the app is on Chrome's error page, so no wait may pass there.
    pub(super) fn ensure_no_error_page(&self) -> Result<(), Failure> {
        let url = self.url()?;
        self.with_tab(|tab| tab.main_frame().fetch_error.clone())?.map_or(Ok(()), |error| {
            Err(Class::NavigationFailed.because(format!("{url} could not be fetched: {error}")))
        })
    }
}
