use super::{
    baseline,
    definition::{AgentRules, Element, Primitive, Role, Traits, Turn},
    wait_until::wait_for_absence,
};
use kit_browser::{Class, Failure, Inspection, Presence, Purpose, Target, TextPattern};
use kit_util::text::clip;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

const FORMS: &str = "give `locator` with `text`, `value`, `count`, `checked`, `enabled`, `attribute` or `image`; \
    or `title`; or `download`";

/// Assert something of an element (`locator`), or the page's `title`, or a `download`. Retries until it holds.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Expect {
    /// Whole words within the element's shown text.
    text: Option<TextPattern>,
    /// All that a field holds.
    value: Option<TextPattern>,
    /// How many shown elements match.
    count: Option<u32>,
    checked: Option<bool>,
    enabled: Option<bool>,
    attribute: Option<ExpectedAttribute>,
    /// A file name, such as chart.png. The element's picture is saved now, and compared in each replay.
    image: Option<String>,
    title: Option<TextPattern>,
    download: Option<ExpectedDownload>,
}

#[derive(Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
struct ExpectedAttribute {
    name: String,
    value: Option<TextPattern>,
}

#[derive(Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
struct ExpectedDownload {
    name: Option<TextPattern>,
    contains: Option<String>,
}

impl Primitive for Expect {
    const NAME: &'static str = "expect";
    const ELEMENT: Element = Element::Optional;
    const ADVICE_ON_UNKNOWN_ARGUMENT: Option<&'static str> = Some(FORMS);

    fn words(&self, target: &Target) -> String {
        format!("expect {}", self.claim(target, false))
    }

    fn words_in_full(&self, target: &Target) -> String {
        format!("expect {}", self.claim(target, true))
    }

    fn traits(&self) -> Traits {
        Traits {
            purpose: self.is_of_one_element().then_some(Purpose::Wait),
            // A stand-in is chosen for showing what the recorded element did, which is the very thing in question.
            never_heals: self.text.is_some() || self.image.is_some(),
            asserts_absence: self.count == Some(0),
            ..Traits::of(Role::Asserts)
        }
    }

    fn validate(&self, has_locator: bool) -> Result<(), String> {
        let kinds = [self.is_of_one_element(), self.count.is_some(), self.title.is_some(), self.download.is_some()];
        let needs_locator = self.is_of_one_element() || self.count.is_some();
        match kinds.into_iter().filter(|is_given| *is_given).count() {
            2.. => return Err("`count`, `title` and `download` each need an `expect` of their own".into()),
            1 if needs_locator == has_locator => {}
            _ => return Err(FORMS.into()),
        }
        if self.text.iter().chain(&self.title).any(TextPattern::is_blank) {
            return Err(r#"an empty text is within any other; for no text, give {"equals": ""}"#.into());
        }
        if self.download.as_ref().is_some_and(|it| it.contains.as_deref() == Some("")) {
            return Err("every file contains an empty text; leave out `contains`".into());
        }
        self.image.as_deref().map(baseline::relative_path).transpose().map(drop)
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        let of_attribute = self.attribute.as_ref().and_then(|it| it.value.as_ref());
        let of_download = self.download.as_ref().and_then(|it| it.name.as_ref());
        let patterns = [self.text.as_ref(), self.value.as_ref(), self.title.as_ref(), of_attribute, of_download];
        if patterns.into_iter().any(|it| matches!(it, Some(TextPattern::Regex(..)))) {
            rules.refuse_while_exposed("A `regex` could spell out a secret, so it is off here; give a plain text")?;
        }
        Ok(())
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let Turn { window, target, step, .. } = *turn;
        if let Some(ExpectedDownload { name, contains }) = &self.download {
            let name = window.expect_download(&self.goal(target), name.as_ref(), contains.as_deref(), step).await?;
            turn.outcome.value = Some(json!({ "name": name }));
            Ok(())
        } else if let Some(title) = &self.title {
            window.expect_title(&self.goal(target), title, step).await
        } else if let Some(count) = self.count {
            window.expect_count(&self.goal(target), target, count, step).await?;
            if count == 0 { prove_absence(turn).await } else { Ok(()) }
        } else {
            self.run_on_element(turn).await
        }
    }
}

impl Expect {
    fn is_of_one_element(&self) -> bool {
        let has_state = self.checked.is_some() || self.enabled.is_some() || self.attribute.is_some();
        has_state || self.text.is_some() || self.value.is_some() || self.image.is_some()
    }

    fn goal(&self, target: &Target) -> String {
        format!("for {}", self.claim(target, false))
    }

    /// A value may be a password, which is not known until its field is found.
    fn claim(&self, target: &Target, shows_value: bool) -> String {
        let then = |word: &str, it: Option<&TextPattern>| it.map(|it| format!(" {word} {it}")).unwrap_or_default();
        if let Some(ExpectedDownload { name, contains }) = &self.download {
            let contents = contains.as_ref().map(|text| format!(" that contains {:?}", clip(text, 200)));
            return format!("a download{}{}", then("named", name.as_ref()), contents.unwrap_or_default());
        } else if let Some(title) = &self.title {
            return format!("the title {title}");
        } else if let Some(count) = self.count {
            return format!("{count} of {target}");
        }
        let value = |it| if shows_value { format!("have the value {it}") } else { "have a value".into() };
        let claims = [
            self.text.as_ref().map(|text| format!("show {text}")),
            self.value.as_ref().map(value),
            self.checked.map(|is| if is { "be checked" } else { "be unchecked" }.into()),
            self.enabled.map(|is| if is { "be enabled" } else { "be disabled" }.into()),
            self.attribute.as_ref().map(|it| format!("have `{}`{}", it.name, then("as", it.value.as_ref()))),
            self.image.as_ref().map(|name| format!("look like {name}")),
        ];
        format!("{target} to {}", claims.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }

    async fn run_on_element(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let (goal, attribute) = (self.goal(turn.target), self.attribute.as_ref().map(|it| it.name.as_str()));
        let objection = |found: &Inspection| self.objection(found);
        let found = turn.window.expect_element(&goal, turn.target, attribute, &objection, turn.step).await?;
        if found.is_password && matches!(self.value, Some(TextPattern::Plain(_) | TextPattern::Equals(_))) {
            turn.outcome.passwords.extend(found.value.filter(|password| !password.is_empty()));
        }
        match &self.image {
            Some(name) => baseline::expect_picture(&goal, name, turn).await,
            None => Ok(()),
        }
    }

    fn objection(&self, found: &Inspection) -> Option<String> {
        let element = &found.element;
        let quoted =
            |text: &str| if found.is_password { "a password".into() } else { format!("{:?}", clip(text, 300)) };
        // A styled checkbox, and a field that carries a value for a widget, are hidden and still have their state.
        let must_be_shown = self.text.is_some() || self.image.is_some() || self.enabled.is_some();
        let hidden = (must_be_shown && !found.is_shown).then(|| format!("{element} is hidden"));
        let text = || match self.text.as_ref()? {
            _ if found.is_password => Some(format!("{element} shows no text; use `value`")),
            wanted => (!wanted.matches_prose(&found.text)).then(|| format!("found {}", quoted(&found.text))),
        };
        let value = || match (self.value.as_ref()?, &found.value) {
            (_, None) => Some(format!("{element} is not a field; use `text`")),
            (wanted, Some(value)) if wanted.matches_value(value) => None,
            _ if found.is_password => Some("found another password than was expected".into()),
            (wanted, Some(value)) => Some(format!("found {}, not {wanted}", quoted(value))),
        };
        let checked = || match (self.checked?, found.checked.as_deref()) {
            (true, Some("true")) | (false, Some("false")) => None,
            (_, Some("true")) => Some("found it checked".into()),
            (_, Some("false")) => Some("found it unchecked".into()),
            (_, Some(_)) => Some("found it partly checked".into()),
            (_, None) => Some(format!("{element} is not a checkbox, a radio or a switch")),
        };
        let enabled = || {
            let state = if found.is_enabled { "enabled" } else { "disabled" };
            (self.enabled? != found.is_enabled).then(|| format!("found it {state}"))
        };
        let attribute = || match (&self.attribute.as_ref()?.value, &found.attribute) {
            (_, None) => Some(format!("{element} has no such attribute")),
            (Some(wanted), Some(value)) if !wanted.matches_value(value) => Some(format!("found {}", quoted(value))),
            _ => None,
        };
        hidden.or_else(text).or_else(value).or_else(checked).or_else(enabled).or_else(attribute)
    }
}

async fn prove_absence(turn: &mut Turn<'_>) -> Result<(), Failure> {
    // With no recorded surroundings, only its status tells an error page from the app's.
    let is_unrecorded = turn.action.evidence.is_none() && !turn.host.is_recording();
    if let Some(status) = turn.window.status().filter(|status| *status >= 400 && is_unrecorded) {
        let why = format!("There is no {}, but that proves nothing, since the page got {status}", turn.target);
        return Err(Class::CheckFailed.because(why));
    }
    wait_for_absence(Presence::Hidden, turn).await.map_err(|failure| match failure.class {
        Class::Timeout => Class::CheckFailed.because(failure.detail),
        _ => failure,
    })
}
