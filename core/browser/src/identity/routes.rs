//! For a step with no evidence: other locators that spell the same name.

use super::facts::{Candidate, Purpose};
use crate::locate::{By, Locator, LocatorOptions};

/// The locator's own name, as an exact match under the other kinds.
pub fn derived_routes(original: &Locator, purpose: Purpose) -> Vec<Locator> {
    let is_plain =
        original.index.is_none() && !original.demands_state() && !matches!(original.by, By::Testid | By::Css);
    let Some(name) = original.text().filter(|name| is_plain && !name.trim().is_empty()) else { return Vec::new() };
    let exact = |by, value: &str, name: Option<&str>| {
        let options = LocatorOptions { name: name.map(Into::into), exact: Some(true), ..Default::default() };
        Locator { by, value: value.into(), options: (by != By::Testid).then_some(options), index: None }
    };
    let roles: &[&str] = match purpose {
        Purpose::Point => &["button", "link"],
        Purpose::Type => &["textbox", "searchbox"],
        Purpose::Choose => &["combobox"],
        Purpose::Toggle => &["checkbox", "radio", "switch"],
        Purpose::Upload => &[],
        Purpose::Wait => return Vec::new(),
    };
    let by_role = roles.iter().map(|role| exact(By::Role, role, Some(name)));
    let by_text = [By::Testid, By::Label, By::Placeholder, By::Text].map(|by| exact(by, name, None));
    let mut routes: Vec<_> = by_role.chain(by_text).filter(|route| route.by != original.by).collect();
    routes.sort_by_key(|route| route.by);
    routes
}

/// The first route that leads to one usable element, unless another leads to a different one.
/// `found` holds what each route matches.
pub fn choose_by_routes(original: &Locator, purpose: Purpose, found: &[Vec<Candidate>]) -> Option<usize> {
    let has_role = |it: &Candidate| original.by != By::Role || original.value.eq_ignore_ascii_case(&it.identity.role);
    let is_usable =
        |it: &Candidate| it.is_shown && it.is_fit && (it.is_control || purpose != Purpose::Point) && has_role(it);
    let chosen = found.iter().position(|matches| matches!(&matches[..], [only] if is_usable(only)))?;
    let agrees = |matches: &Vec<Candidate>| {
        !matches.iter().any(is_usable) || matches.iter().any(|it| it.identity == found[chosen][0].identity)
    };
    found.iter().all(agrees).then_some(chosen)
}
