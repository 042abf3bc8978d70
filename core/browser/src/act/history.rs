use crate::{
    cdp::commands::{GetHistory, GoToEntry, Reload},
    failure::{Class, Failure},
    origin::{off_limits, origin_of_address},
    page::{Navigation, Tab, Window},
    step::Step,
};
use schemars::JsonSchema;
use serde::Deserialize;
use std::{fmt, time::Duration};
use tokio::time::Instant;
use ts_rs::TS;

/// An entry may differ from the current one only in its state, or in a frame. The tab then shows no sign of the move.
const SIGN_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum HistoryMove {
    Back,
    Forward,
    Reload,
}

impl fmt::Display for HistoryMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Back => "go back",
            Self::Forward => "go forward",
            Self::Reload => "reload the page",
        })
    }
}

impl Window {
    pub async fn move_in_history(&self, way: HistoryMove, step: &Step<'_>) -> Result<(), Failure> {
        let goal = format!("to {way}");
        let place = |tab: &Tab| (tab.main_frame().documents_shown, tab.main_frame().url.clone());
        let read = step.retry(&goal, |_| async move {
            let session = self.steady_world(None, step).await?.session;
            let history = session.send(GetHistory {}).await?;
            Ok((session, history))
        });
        let (session, history) = read.await?;
        let before = self.with_tab(place)?;
        self.begin_action(step);
        self.update(|state| state.follows_new_tabs = false);
        if way == HistoryMove::Reload {
            step.unless_hung(&goal, session.send(Reload {})).await??;
        } else {
            let at = history.current_index.checked_add_signed(if way == HistoryMove::Back { -1 } else { 1 });
            // The blank page that a tab starts with is none of the app's.
            let entry = at.and_then(|at| history.entries.get(at).filter(|entry| at > 0 || entry.url != "about:blank"));
            let entry =
                entry.ok_or_else(|| Class::NavigationFailed.because(format!("There is no page to {way} to")))?;
            let origin = origin_of_address(&entry.url);
            if !self.admits(&origin) {
                return Err(off_limits(&origin));
            }
            step.unless_hung(&goal, session.send(GoToEntry { entry_id: entry.id })).await??;
        }
        let patience = Instant::now() + SIGN_PATIENCE;
        let has_begun =
            |tab: &Tab| place(tab) != before || matches!(tab.main_frame().navigation, Navigation::Started { .. });
        self.wait(|tab| (!has_begun(tab)).then_some(patience)).await?;
        let world = step.retry(&goal, |_| self.steady_world(None, step)).await?;
        self.settle(&world, true, step).await
    }
}
