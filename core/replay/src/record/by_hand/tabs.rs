//! Follows which tab a replay would be in, to add a step when the person turns to another.

use kit_browser::Window;
use serde_json::{Value, json};

pub struct Tabs {
    /// Those that a replay opens too, in their order. It closes none that the person closed.
    replayed: Vec<String>,
    current: String,
}

impl Tabs {
    pub fn new(first: String) -> Self {
        Self { replayed: vec![first.clone()], current: first }
    }

    /// A replay follows a tab that a step opens.
    pub fn note_opened_by_step(&mut self, tab: String) {
        self.replayed.push(tab.clone());
        self.current = tab;
    }

    /// The step that leads to the tab, if one is needed. A tab that the person opened is replayed as a visit.
    pub fn turn_to(&mut self, tab: &str, window: &Window) -> Option<(&'static str, Value)> {
        let left = std::mem::replace(&mut self.current, tab.into());
        if left == tab {
            return None;
        }
        let url = window.url_of_tab(tab);
        let Some(index) = self.replayed.iter().position(|it| it == tab).filter(|_| self.replayed.contains(&left))
        else {
            return Some(("navigate", json!({ "url": url? })));
        };
        // One that has gone may have closed itself, and would then not be counted.
        let is_index_sure = self.replayed[..index].iter().all(|earlier| window.url_of_tab(earlier).is_some());
        let pattern = || url.map(|url| format!("{}**", url.split(['?', '#']).next().unwrap_or_default()));
        Some(("tab", if is_index_sure { json!({ "index": index }) } else { json!({ "url": pattern()? }) }))
    }
}
