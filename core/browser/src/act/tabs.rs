use crate::{
    cdp::commands::{BringToFront, ClosePage},
    failure::Failure,
    locate::UrlPattern,
    origin::off_limits,
    page::{Tab, Window, WindowState},
    step::{Attempt, Obstacle, Step},
};
use kit_util::text::clip;
use std::fmt;

#[derive(Clone, Copy)]
pub enum WhichTab<'a> {
    Current,
    /// From 0, in the order that they were opened.
    At(usize),
    Showing(&'a UrlPattern),
}

impl fmt::Display for WhichTab<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Current => f.write_str("the current tab"),
            Self::At(index) => write!(f, "tab {index}"),
            Self::Showing(pattern) => write!(f, "the tab at {pattern}"),
        }
    }
}

impl WhichTab<'_> {
    fn among(self, state: &WindowState) -> Result<&Tab, Obstacle> {
        let is_meant = |(at, tab): &(usize, &Tab)| match self {
            Self::Current => tab.id == state.current,
            Self::At(index) => *at == index,
            Self::Showing(pattern) => pattern.matches(&tab.main_frame().url).unwrap_or(false),
        };
        let listed = || {
            let lines = state.tabs.iter().enumerate().map(|(at, tab)| {
                let url = &tab.main_frame().url;
                let foreign = state.handlers.fence.foreign_origin(&tab.id, url);
                format!("{at}: {}", clip(foreign.as_ref().unwrap_or(url), 200))
            });
            lines.take(20).collect::<Vec<_>>().join(", ")
        };
        match state.tabs.iter().enumerate().filter(is_meant).collect::<Vec<_>>()[..] {
            [(_, tab)] => Ok(tab),
            [] => Err(Obstacle::Missing(format!("the tabs are {}", listed()))),
            _ => Err(Obstacle::Ambiguous(format!("several match, so give an `index`: {}", listed()))),
        }
    }
}

impl Window {
    pub async fn switch_tab(&self, which: WhichTab<'_>, step: &Step<'_>) -> Result<(), Failure> {
        let goal = format!("to switch to {which}");
        let id = step.retry(&goal, |_| async move { self.choose_tab(which) }).await?;
        self.begin_action(step);
        // A tab that opens late must not undo the choice.
        self.update(|state| (state.current, state.follows_new_tabs) = (id, false));
        self.arrive_in_tab(&goal, step).await
    }

    pub async fn close_tab(&self, which: WhichTab<'_>, step: &Step<'_>) -> Result<(), Failure> {
        let goal = format!("to close {which}");
        let chosen = step.retry(&goal, |_| async move {
            // The tab that the last step opened may be yet to come.
            if self.read(|state| state.tabs.len() == 1) {
                return Err(Obstacle::Missing("there is only one tab, which must stay open".into()).into());
            }
            self.choose_tab(which)
        });
        let id = chosen.await?;
        self.begin_action(step);
        self.read(|state| state.tab(&id).into_iter().for_each(|tab| tab.session.post(ClosePage {})));
        step.unless_hung(&goal, self.until(|state| state.is_disconnected || state.tab(&id).is_none())).await?;
        self.arrive_in_tab(&goal, step).await
    }

    fn choose_tab(&self, which: WhichTab<'_>) -> Attempt<String> {
        self.read(|state| {
            if state.is_disconnected {
                state.current_tab()?;
            }
            let tab = which.among(state)?;
            match state.handlers.fence.foreign_origin(&tab.id, &tab.main_frame().url) {
                Some(origin) => Err(off_limits(&origin).into()),
                None => Ok(tab.id.clone()),
            }
        })
    }

    async fn arrive_in_tab(&self, goal: &str, step: &Step<'_>) -> Result<(), Failure> {
        self.with_tab(|tab| tab.session.post(BringToFront {}))?;
        let world = step.retry(goal, |_| self.steady_world(None, step)).await?;
        self.settle(&world, true, step).await
    }
}
