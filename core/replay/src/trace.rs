//! Stores what healing needs beside an action.

use kit_browser::{Identity, Locator, Trace};
use kit_testfile::SavedAction;
use kit_util::{json, mask::Mask};
use serde_json::json;

/// Keeps no route that is the locator itself or that would spell out a secret.
pub fn keep_trace(action: &mut SavedAction, Trace { mut fallbacks, target }: Trace, mask: &Mask) {
    let own: Option<Locator> = json::decode(&action.args["locator"]).ok();
    if own.as_ref().is_some_and(|it| it.index.is_some()) {
        return;
    }
    let is_public = |route: &Locator| mask.hidden(json::to_string(route)) == json::to_string(route);
    fallbacks.retain(|route| Some(route) != own.as_ref() && is_public(route));
    let hidden = |text| mask.hidden_though_cut(text);
    action.fallbacks = Some(json!(fallbacks));
    action.target = target.map(|it| {
        // A wait goes by its text, and so does an element with no name.
        let text = it.text.filter(|_| action.primitive == "wait_until" || it.name.is_empty()).map(hidden);
        json!(Identity {
            text,
            name: hidden(it.name),
            context: it.context.map(hidden),
            section: it.section.map(hidden),
            ..it
        })
    });
}
