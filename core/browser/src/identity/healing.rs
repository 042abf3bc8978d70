//! Decides whether another route leads to the very element that was recorded. In doubt, it does not.

use crate::locate::{By, Locator, LocatorOptions};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

/// What an element is, and where it belongs.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Identity {
    pub role: String,
    pub name: String,
    pub tag: String,
    /// The text of the row, list item or card around it.
    pub context: Option<String>,
    /// The heading or named group that it is under.
    pub section: Option<String>,
    pub text: Option<String>,
    /// A form field's `name` attribute.
    pub field_name: Option<String>,
    pub placeholder: Option<String>,
}

/// What a recording keeps beside an action.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub fallbacks: Vec<Locator>,
    pub target: Option<Identity>,
}

#[derive(Debug, Deserialize, TS)]
pub struct Candidate {
    identity: Identity,
    /// Every text that could be its context.
    contexts: Vec<String>,
    is_visible: bool,
    is_control: bool,
    is_editable: bool,
}

/// What the element is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Point,
    Type,
    Choose,
    Toggle,
    Upload,
    Wait,
}

#[derive(Debug)]
pub struct Ladder {
    pub purpose: Purpose,
    pub routes: Vec<Locator>,
    original: Locator,
    recorded: Option<Identity>,
    is_stored: bool,
}

fn name_in(locator: &Locator) -> Option<&str> {
    match locator.by {
        By::Role => locator.options.as_ref()?.name.as_deref(),
        By::Label | By::Placeholder | By::Text => Some(&locator.value),
        By::Testid | By::Css => None,
    }
}

/// The locator's own name, as an exact match under the other kinds.
fn derived_routes(original: &Locator, purpose: Purpose) -> Vec<Locator> {
    let Some(name) = name_in(original).filter(|name| !name.trim().is_empty()) else { return Vec::new() };
    let exact = |by, value: &str, name: Option<&str>| {
        let options = LocatorOptions { name: name.map(Into::into), exact: Some(true), ..Default::default() };
        Locator { by, value: value.into(), options: (by != By::Testid).then_some(options), index: None }
    };
    let roles: &[&str] = match purpose {
        Purpose::Point => &["button", "link"],
        Purpose::Type => &["textbox", "searchbox"],
        Purpose::Choose => &["combobox"],
        Purpose::Toggle => &["checkbox", "radio", "switch"],
        Purpose::Upload | Purpose::Wait => &[],
    };
    let by_role = roles.iter().map(|role| exact(By::Role, role, Some(name)));
    let by_text = [By::Testid, By::Label, By::Placeholder, By::Text].map(|by| exact(by, name, None));
    by_role.chain(by_text).filter(|route| route.by != original.by).collect()
}

/// Whether the locator itself says what a wait is to prove, as a text or `.saved` does.
fn is_assertion(locator: &Locator) -> bool {
    let is_bare_id = |id: &str| id.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    locator.by == By::Text || locator.by == By::Css && !locator.value.strip_prefix('#').is_some_and(is_bare_id)
}

impl Ladder {
    /// None where no other route may be tried.
    pub fn new(original: &Locator, trace: Option<Trace>, purpose: Purpose) -> Option<Self> {
        // A state, as in "the checked box", is part of what the step demands.
        let plain = |it: &LocatorOptions| {
            let name = it.name.clone().filter(|_| original.by == By::Role);
            LocatorOptions { name, exact: it.exact, ..Default::default() }
        };
        let is_demanding = original.index.is_some() || original.options.as_ref().is_some_and(|it| *it != plain(it));
        if is_demanding || purpose == Purpose::Wait && (is_assertion(original) || trace.as_ref()?.target.is_none()) {
            return None;
        }
        let is_stored = trace.is_some();
        let (mut routes, recorded) =
            trace.map_or_else(|| (derived_routes(original, purpose), None), |it| (it.fallbacks, it.target));
        routes.retain(|route| route.index.is_none() && route != original);
        routes.sort_by_key(|route| route.by);
        (!routes.is_empty()).then(|| Self { purpose, routes, original: original.clone(), recorded, is_stored })
    }

    /// The first route that can be trusted, and the candidate that it leads to.
    pub(crate) fn choose(&self, candidates: &[Candidate], matches: &[Vec<usize>]) -> Option<(&Locator, usize)> {
        let mut chosen = None;
        let mut rivals = Vec::new();
        for (route, found) in self.routes.iter().zip(matches) {
            let known = found.iter().filter_map(|at| Some((*at, candidates.get(*at)?)));
            let usable: Vec<_> =
                known.clone().filter(|(_, it)| it.is_visible || self.purpose == Purpose::Upload).collect();
            // A test id that now marks something hidden says where the real control went.
            let claims =
                known.filter(|(_, it)| (it.is_visible || route.by == By::Testid) && self.is_same_kind(route, it));
            rivals.push(claims.map(|(at, _)| at).collect::<Vec<_>>());
            if let [(at, candidate)] = usable[..]
                && self.is_same_kind(route, candidate)
                && self.is_same_thing(route, candidate)
            {
                chosen = chosen.or(Some((route, at)));
            }
        }
        chosen.filter(|(_, at)| rivals.iter().all(|claims| claims.is_empty() || claims.contains(at)))
    }

    fn is_same_kind(&self, route: &Locator, candidate: &Candidate) -> bool {
        let found = &candidate.identity;
        let is_fit = match self.purpose {
            Purpose::Point => self.is_stored || candidate.is_control,
            Purpose::Type => candidate.is_editable || candidate.is_control && found.tag == "input",
            Purpose::Choose => found.tag == "select",
            Purpose::Toggle => self.is_stored || ["checkbox", "radio", "switch"].contains(&&*found.role),
            Purpose::Upload => found.tag == "input",
            Purpose::Wait => true,
        };
        let asked_role = (self.original.by == By::Role).then(|| self.original.value.to_lowercase());
        let role = self.recorded.as_ref().map(|it| it.role.clone()).or(asked_role);
        is_fit && role.is_none_or(|role| role == found.role) && (route.by != By::Css || self.has_recorded_name(found))
    }

    fn has_recorded_name(&self, found: &Identity) -> bool {
        let same = |was: Option<&str>, is: Option<&str>| was.is_some_and(|was| !was.is_empty()) && was == is;
        let Some(was) = &self.recorded else { return same(name_in(&self.original), Some(&found.name)) };
        same(Some(&was.name), Some(&found.name))
            || was.name.is_empty() && same(was.text.as_deref(), found.text.as_deref())
            || same(was.placeholder.as_deref(), found.placeholder.as_deref())
            || same(was.field_name.as_deref(), found.field_name.as_deref())
    }

    fn is_same_thing(&self, route: &Locator, candidate: &Candidate) -> bool {
        let (Some(was), found) = (&self.recorded, &candidate.identity) else { return true };
        let is_in_record = was.context.as_ref().map_or(found.context.is_none(), |it| candidate.contexts.contains(it));
        // A number in a test id or a field's name is most often a position, which another record can take over.
        let is_stable = |key: &str| was.context.is_some() || !key.contains(|c: char| c.is_ascii_digit());
        let has_own_test_id = route.by == By::Testid && is_stable(&route.value);
        let is_in_section = has_own_test_id || was.section == found.section;
        let has_same_name = was.name == found.name && (!was.name.is_empty() || was.text == found.text);
        let is_only_reworded = match route.by {
            By::Testid => has_own_test_id,
            By::Placeholder | By::Css => {
                was.field_name == found.field_name && was.field_name.as_deref().is_none_or(is_stable)
            }
            // The same icon or caption under another name is another control.
            By::Role | By::Label | By::Text => false,
        };
        let is_named_right = match self.purpose {
            Purpose::Wait => has_same_name && was.text == found.text,
            _ => has_same_name || is_only_reworded,
        };
        is_in_record && is_in_section && is_named_right
    }
}
