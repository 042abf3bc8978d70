//! Waits out what an action set going: its frame, its tasks and its navigation.

use super::deliver::BYSTANDER_PATIENCE;
use crate::{
    cdp::{
        CdpError, Session,
        commands::{GetBoxModel, GetFrameOwner, StopLoading},
    },
    failure::{Class, Failure},
    page::{Frame, Navigation, Tab, Window},
    script::{Call, Handle, Look, World},
    step::Step,
};
use std::time::Duration;
use tokio::time::{Instant, timeout};

/// Many pages wire up their controls on load, but one stuck image should not stop a test.
const LOAD_PATIENCE: Duration = Duration::from_secs(5);

impl Frame {
    /// When a document that has all its markup is to be taken as loaded.
    pub(super) fn load_lapses_at(&self) -> Option<Instant> {
        let Navigation::Loading(since) = self.navigation else { return None };
        self.is_parsed.then_some(since + LOAD_PATIENCE)
    }

    pub(super) fn awaits_load(&self) -> bool {
        matches!(self.navigation, Navigation::Loading(_)) && self.load_lapses_at().is_none_or(|at| Instant::now() < at)
    }
}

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
    let concerns = |id: &String, frame: &Frame| {
        *id == tab.id || **id == *acted_in.frame || frame.is_led_by_user && !frame.is_unseen
    };
    tab.frames.iter().filter(move |(id, frame)| concerns(id, frame)).map(|(_, frame)| frame)
}

async fn is_drawn(parent: &Session, frame_id: String) -> Result<bool, CdpError> {
    let owner = parent.send(GetFrameOwner { frame_id }).await?;
    let owner = Handle::of_node(parent.clone(), owner.backend_node_id).await?;
    // Chrome refuses to measure what has no box.
    let measured = parent.send(GetBoxModel { object_id: owner.id.clone() }).await.map(|it| it.model.content);
    Ok(measured.is_ok_and(|[left, top, _, _, right, bottom, ..]| (right - left).abs().min((bottom - top).abs()) > 1.0))
}

impl Window {
    /// Forms post to hidden frames so that nobody has to wait, as for an export.
    async fn excuse_unseen_frames(&self, acted_in: &World) -> Result<(), Failure> {
        let led: Vec<_> = self.with_tab(|tab| {
            let others = tab.frames.iter().filter(|(id, _)| **id != tab.id && ***id != *acted_in.frame);
            let led = others.filter(|(_, it)| it.is_led_by_user && !it.is_unseen && it.navigation.is_leaving());
            led.map(|(id, _)| id.clone()).collect()
        })?;
        for id in led {
            if let Ok(Ok(false)) = timeout(BYSTANDER_PATIENCE * 4, is_drawn(&acted_in.session, id.clone())).await {
                self.update(|state| {
                    let frames = state.tabs.iter_mut().filter_map(|tab| tab.frames.get_mut(&id));
                    frames.for_each(|frame| frame.is_unseen = true);
                });
            }
        }
        Ok(())
    }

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

        self.excuse_unseen_frames(world).await?;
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
