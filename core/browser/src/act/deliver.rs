//! Sends real input, and makes sure of where it arrived.

use super::find::Found;
use crate::{
    cdp::{CdpError, Command, Session},
    failure::Class,
    page::Window,
    script::{Call, Gesture, Landing, World},
    step::{Attempt, Obstacle},
};
use futures::{FutureExt, TryFutureExt, future::BoxFuture, future::join_all};
use std::time::Duration;
use tokio::time::timeout;

/// A frame that hangs must not hold up the others.
pub const BYSTANDER_PATIENCE: Duration = Duration::from_millis(250);

/// Input events that are sent together, in order.
pub struct Input {
    session: Session,
    acknowledgements: Vec<BoxFuture<'static, Result<(), CdpError>>>,
}

impl Input {
    pub fn new(session: Session) -> Self {
        Self { session, acknowledgements: Vec::new() }
    }

    pub fn send<C: Command + 'static>(&mut self, events: impl IntoIterator<Item = C>) {
        self.acknowledgements.extend(events.into_iter().map(|event| self.session.send(event).map_ok(drop).boxed()));
    }

    /// Input may close its own tab, and then goes unacknowledged.
    pub async fn handled(self) -> Result<(), CdpError> {
        join_all(self.acknowledgements)
            .await
            .into_iter()
            .filter_map(Result::err)
            .find(|error| !error.is_document_gone())
            .map_or(Ok(()), Err)
    }
}

/// Documents that block input. They are told to stop on drop, however the attempt ends.
struct Shields(Vec<World>);

impl Drop for Shields {
    fn drop(&mut self) {
        self.0.iter().for_each(|world| drop(world.ask(&Call::Lower)));
    }
}

async fn tell_all(worlds: &[World], call: Call<'_>) {
    if !worlds.is_empty() {
        let _ = timeout(BYSTANDER_PATIENCE, join_all(worlds.iter().map(|world| world.ask(&call)))).await;
    }
}

impl Window {
    /// The look that found the element has put a guard on it. All other frames are shielded here.
    pub(super) async fn deliver(&self, found: &Found, gesture: Gesture, send: impl FnOnce(&mut Input)) -> Attempt<()> {
        let (session, others) = self.with_tab(|tab| {
            (tab.session.clone(), tab.worlds().filter(|world| world.id != found.world.id).cloned().collect())
        })?;
        let shields = Shields(others);
        tell_all(&shields.0, Call::Shield { gesture }).await;
        self.ensure_staying(found)?;
        self.update(|state| state.landing = None);

        let mut input = Input::new(session);
        send(&mut input);
        if gesture == Gesture::Hover {
            // Chrome holds a lone move back until the next frame.
            self.hurry_frame();
        }
        input.handled().await?;

        // A report travels apart from the acknowledgement, but ahead of any later answer of its document.
        let landing = || self.read(|state| state.landing.clone());
        if landing().is_none() {
            tokio::select! {
                _ = found.world.ask(&Call::Lower) => {}
                () = self.until(|state| state.landing.is_some()) => {}
            }
        }
        if landing().is_none() {
            tell_all(&shields.0, Call::Lower).await;
        }
        let frame_exists = self.read(|state| state.tabs.iter().any(|tab| tab.frames.contains_key(&*found.world.frame)));
        match landing() {
            // The input closed its own tab or frame, report and all. One that missed would have been stopped.
            None if !frame_exists => Ok(()),
            Some(Landing::OnTarget) => Ok(()),
            Some(Landing::Elsewhere { on }) => {
                Err(Obstacle::Blocked(format!("{on} came in the way of the input")).into())
            }
            None if gesture == Gesture::Hover => Err(Obstacle::Blocked("the pointer did not reach it".into()).into()),
            // Nothing stopped it, so it may have had an effect, and is not sent twice.
            None => {
                Err(Class::ElementNotActionable.because("The input was sent, but never reached the element").into())
            }
        }
    }
}
