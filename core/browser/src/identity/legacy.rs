//! Reads what release 0.1.0 stored beside an action as an identity.

use super::{caption, facts::Identity};
use crate::locate::{By, Locator};

fn bare_id(locator: &Locator) -> Option<&str> {
    let id = locator.value.strip_prefix('#').filter(|_| locator.by == By::Css)?;
    id.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_').then_some(id)
}

/// Whether the locator could have matched the element that `target` describes. A locator is never among its own
/// fallbacks, so another of its kind there shows that it was edited.
fn is_recorded_for(locator: &Locator, target: &Identity, fallbacks: &[Locator]) -> bool {
    let fold = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let is_exact = locator.options.as_ref().and_then(|options| options.exact) == Some(true);
    let has_text = locator.text().is_none_or(|text| {
        let mut known = target.captions().chain(fallbacks.iter().filter_map(Locator::text)).map(fold);
        known.any(|caption| if is_exact { caption == fold(text) } else { caption.contains(&fold(text)) })
    });
    let is_consistent = match locator.by {
        By::Role => locator.value.eq_ignore_ascii_case(&target.role),
        By::Testid => fallbacks.iter().all(|it| it.by != By::Testid),
        By::Css => bare_id(locator).is_none() || fallbacks.iter().all(|it| bare_id(it).is_none()),
        By::Label | By::Placeholder | By::Text => true,
    };
    locator.index.is_none() && has_text && is_consistent
}

/// None if the locator has been edited since, as an edited locator wins.
pub fn from_release_0_1(locator: &Locator, mut target: Identity, fallbacks: &[Locator]) -> Option<Identity> {
    if !is_recorded_for(locator, &target, fallbacks) {
        return None;
    }
    for route in fallbacks.iter().chain([locator]) {
        let href = route.value.strip_prefix("a[href=\"").and_then(|rest| rest.strip_suffix("\"]"));
        match route.by {
            By::Testid => target.test_id.clone_from(&route.value),
            By::Css if href.is_some_and(|href| href.starts_with('/')) => target.destination = href?.into(),
            By::Css => target.id = bare_id(route).map_or(target.id, String::from),
            _ => {}
        }
    }
    let wanted = locator.text().unwrap_or_default().to_lowercase();
    let shown = if locator.by == By::Text { &target.text } else { &target.name }.to_lowercase();
    if let Some((before, after)) = shown.split_once(&wanted).filter(|_| !wanted.is_empty()) {
        target.whole_words = caption::is_whole(before, &wanted, after);
        target.negated = caption::is_negated_by(before);
    } else {
        target.negated = true;
    }
    Some(target)
}
