//! A locator and its scope as a Playwright locator.

use super::{js, texts::Texts};
use crate::secrets::Language;
use kit_browser::{By, Locator};
use kit_util::json;
use serde_json::Value;

/// Those that Playwright's types know.
const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell checkbox code \
    columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure \
    form generic grid gridcell group heading img insertion link list listbox listitem log main marquee math meter menu \
    menubar menuitem menuitemcheckbox menuitemradio navigation none note option paragraph presentation progressbar radio \
    radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong \
    subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem";
const SHOWN: &str = ".filter({ visible: true })";

/// Which of a locator's matches a step is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Matches {
    All,
    /// The step itself demands a shown element, so only hidden twins must be kept out.
    WithoutTwins,
    Shown,
}

#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub texts: Texts<'a>,
    pub page: &'a str,
    /// How long to wait for a scope that may be a frame, if not as long as for an action.
    pub patience_ms: Option<u64>,
    /// That of the recorded element.
    pub role: Option<&'a str>,
}

/// Whether a scope is a frame, where its locator tells.
fn is_frame(scope: &Locator) -> Option<bool> {
    match scope.by {
        By::Role | By::Text | By::Placeholder => Some(false),
        By::Testid | By::Label => None,
        By::Css if scope.value.contains([',', '(', '\\']) => None,
        By::Css => {
            let outside_brackets: String =
                scope.value.split('[').map(|it| it.rsplit(']').next().unwrap_or(it)).collect::<Vec<_>>().join(".");
            let last = outside_brackets.trim().rsplit([' ', '>', '+', '~']).next()?;
            let tag = last.split(['.', '#', ':']).next()?.to_lowercase();
            tag.starts_with(char::is_alphabetic).then(|| tag == "iframe" || tag == "frame")
        }
    }
}

fn by_role(root: &str, role: &str, options: &str) -> Result<String, String> {
    let role = role.to_lowercase();
    if !ROLES.split(' ').any(|known| known == role) {
        return Err(format!("Playwright knows no role {role:?}"));
    }
    Ok(format!("{root}.getByRole({})", js::arguments(&[&js::string(&role), options])))
}

impl Finder<'_> {
    pub fn find(&self, scope: &Value, locator: &Value, matches: Matches) -> Result<String, String> {
        let locator: Locator = json::decode(locator)?;
        let found = self.link(&self.root(scope)?, &locator, self.role)?;
        let is_id = locator.by == By::Css
            && locator
                .value
                .strip_prefix('#')
                .is_some_and(|id| id.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)));
        let may_have_twins = locator.by != By::Role && locator.index.is_none() && !is_id;
        let is_filtered = matches == Matches::Shown || matches == Matches::WithoutTwins && may_have_twins;
        Ok(if is_filtered { found + SHOWN } else { found })
    }

    fn root(&self, scope: &Value) -> Result<String, String> {
        let parts = scope.as_array().map_or(std::slice::from_ref(scope), Vec::as_slice);
        let mut root = self.page.to_owned();
        for part in parts.iter().filter(|part| !part.is_null()) {
            root = match part.as_str() {
                Some(role) if role.eq_ignore_ascii_case("dialog") => self.texts.needs.call("topDialog", &[&root]),
                Some(role) => by_role(&root, role, "")?,
                None => self.enter(&root, &json::decode(part)?)?,
            };
        }
        Ok(root)
    }

    fn enter(&self, root: &str, scope: &Locator) -> Result<String, String> {
        let found = self.link(root, scope, None)?;
        Ok(match is_frame(scope) {
            Some(true) if scope.index.is_none() && scope.options.is_none() => {
                format!("{root}.frameLocator({})", self.texts.text(&scope.value, Language::Selector))
            }
            Some(true) => format!("{found}.contentFrame()"),
            Some(false) => found,
            None => {
                let patience = self.patience_ms.map(|ms| ms.to_string()).unwrap_or_default();
                format!("(await {})", self.texts.needs.call("inside", &[&found, &patience]))
            }
        })
    }

    fn link(&self, root: &str, locator: &Locator, role: Option<&str>) -> Result<String, String> {
        let wanted = locator.options.clone().unwrap_or_default();
        let exact = wanted.exact.filter(|is| *is).map(|is| is.to_string());
        let flag = |state: Option<bool>| state.map(|is| is.to_string());
        let of_role = js::options([
            ("name", wanted.name.as_ref().map(|name| self.texts.text(name, Language::Text))),
            ("exact", exact.clone().filter(|_| wanted.name.is_some())),
            ("checked", flag(wanted.checked)),
            ("disabled", flag(wanted.disabled)),
            ("expanded", flag(wanted.expanded)),
            ("level", wanted.level.map(|level| level.to_string())),
            ("pressed", flag(wanted.pressed)),
            ("selected", flag(wanted.selected)),
        ]);
        let exact = js::options([("exact", exact)]);
        let call = |method: &str, language, options: &str| {
            format!("{root}.{method}({})", js::arguments(&[&self.texts.text(&locator.value, language), options]))
        };
        let mut found = match locator.by {
            By::Role => by_role(root, &locator.value, &of_role)?,
            By::Label => call("getByLabel", Language::Text, &exact),
            By::Placeholder => call("getByPlaceholder", Language::Text, &exact),
            By::Text => call("getByText", Language::Text, &exact),
            By::Testid => call("getByTestId", Language::Text, ""),
            By::Css => call("locator", Language::Selector, ""),
        };
        if locator.by != By::Role && !of_role.is_empty() {
            let role = role.ok_or("Playwright narrows by a name or a state only with a role")?;
            found = format!("{found}.and({})", by_role(root, role, &of_role)?);
        }
        Ok(match locator.index {
            None => found,
            Some(0) => found + ".first()",
            Some(index) => format!("{found}.nth({index})"),
        })
    }
}

#[test]
fn a_selector_may_tell_whether_it_is_a_frame() {
    let of = |css: &str| is_frame(&Locator { by: By::Css, value: css.into(), options: None, index: None });
    assert_eq!(["iframe", "main > iframe.pay", "iframe[title='a b']"].map(of), [Some(true); 3]);
    assert_eq!(["form#a", "[data-a='iframe'] ul"].map(of), [Some(false); 2]);
    assert_eq!(["#pay", "div [name='a b']", "ul, iframe", "*"].map(of), [None; 4]);
}
