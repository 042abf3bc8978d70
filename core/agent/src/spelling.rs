//! Refuses a key that is nearly a known one, which would otherwise be ignored. Other unknown keys are left alone.

use crate::{
    AgentError, Result,
    config::{ContextConfig, Defaults, SessionConfig},
    definition::{Agent, ModelConfig},
    retry::RetryConfig,
};
use kit_util::{keys::keys_of, text::nearest};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// serde lists no fields for a struct that flattens another.
const TOOL_REFERENCE_KEYS: &[&str] = &["type", "name", "server", "tools", "agentId", "needsApproval"];
/// Fields of a definition that the loop does not read.
const DESCRIPTIVE_KEYS: &[&str] = &["version", "tags", "metadata", "createdAt", "updatedAt"];

/// The key that is misspelt, or cut short at a word: `expected` for `expectedOutput`.
fn meant<'a>(key: &str, known: &[&'a str]) -> Option<&'a str> {
    let is_shortened = |full: &&str| {
        let beginnings = full.match_indices(char::is_uppercase).map(|(end, _)| &full[..end]);
        nearest(key, beginnings).is_some()
    };
    nearest(key, known.iter().copied()).or_else(|| known.iter().copied().find(is_shortened))
}

fn unknown(place: &str, key: &str, advice: &str) -> AgentError {
    let problem = format!("Unknown key `{key}` in {place}. {advice}");
    AgentError::ValidationError { message: problem.clone(), details: vec![problem] }
}

fn misspelt(place: &str, key: &str, meant: &str) -> AgentError {
    unknown(place, key, &format!("Did you mean `{meant}`?"))
}

/// A key that stands beside the one it resembles is taken to be something else.
fn absent<'a>(known: &[&'a str], given: &[&str]) -> Vec<&'a str> {
    known.iter().copied().filter(|key| !given.contains(key)).collect()
}

pub fn check_keys(place: &str, given: &[&str], known: &[&str]) -> Result<()> {
    let mut others = given.iter().filter(|key| !known.contains(key));
    let mistake = others.find_map(|key| Some(misspelt(place, key, meant(key, &absent(known, given))?)));
    mistake.map_or(Ok(()), Err)
}

fn keys_in(object: &Value) -> Vec<&str> {
    object.as_object().into_iter().flat_map(|fields| fields.keys()).map(String::as_str).collect()
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

/// Checks an object that is to be read as a `T`.
pub fn check<T: DeserializeOwned>(place: &str, object: &Value) -> Result<()> {
    check_keys(place, &keys_in(object), keys_of::<T>())
}

/// Checks an object that holds a `T` under each name.
pub fn check_each<T: DeserializeOwned>(place: &str, named: &Value) -> Result<()> {
    let mut entries = named.as_object().into_iter().flatten();
    entries.try_for_each(|(name, object)| check::<T>(&format!("`{place}.{name}`"), object))
}

/// Refuses every unknown key, for an object in which a lost one would read as a pass.
pub(crate) fn check_strictly<T: DeserializeOwned>(place: &str, object: &Value) -> Result<()> {
    let known = keys_of::<T>();
    let Some(key) = keys_in(object).into_iter().find(|key| !known.contains(key)) else { return Ok(()) };
    Err(match meant(key, known) {
        Some(meant) => misspelt(place, key, meant),
        None => unknown(place, key, &format!("The keys are: {}", known.join(", "))),
    })
}

pub fn check_settings(settings: &Value) -> Result<()> {
    check::<SessionConfig>("`session`", &settings["session"])?;
    check::<ContextConfig>("`context`", &settings["context"])?;
    check::<RetryConfig>("`retry`", &settings["retry"])?;
    check::<Defaults>("`defaults`", &settings["defaults"])?;
    check::<ModelConfig>("`defaults.model`", &settings["defaults"]["model"])
}

/// Users keep fields of their own in a definition, so a plain word such as `user` or `output` is no mistake there.
fn check_own_keys(agent: &str, definition: &Value, sought: &[&str]) -> Result<()> {
    let given = keys_in(definition);
    let is_known = |key| [keys_of::<Agent>(), &["eval"], DESCRIPTIVE_KEYS].iter().any(|keys| keys.contains(key));
    for key in given.iter().filter(|key| !is_known(key)) {
        // A typo seldom hits the first letter, and `inputSchema` is no `outputSchema`.
        let lowercase = key.to_lowercase();
        let alike = absent(sought, &given).into_iter().filter(|it| it.chars().next() == lowercase.chars().next());
        if let Some(meant) = nearest(key, alike) {
            return Err(misspelt(agent, key, meant));
        }
    }
    Ok(())
}

/// Checks only the keys without which a tool would run unapproved, an answer go unchecked, or a reply be shared.
pub(crate) fn check_guards(definition: &Value) -> Result<()> {
    let agent = format!("agent {}", definition["id"]);
    check_own_keys(&agent, definition, &["outputSchema", "contextWrite"])?;
    items(&definition["tools"])
        .try_for_each(|(at, tool)| check_keys(&format!("`tools[{at}]` of {agent}"), &keys_in(tool), &["needsApproval"]))
}

pub fn check_definition(definition: &Value) -> Result<()> {
    let agent = format!("agent {}", definition["id"]);
    check_own_keys(&agent, definition, &[keys_of::<Agent>(), &["eval"]].concat())?;
    check::<ModelConfig>(&format!("`model` of {agent}"), &definition["model"])?;
    for (at, model) in items(&definition["fallbackModels"]) {
        check::<ModelConfig>(&format!("`fallbackModels[{at}]` of {agent}"), model)?;
    }
    for (at, tool) in items(&definition["tools"]) {
        check_keys(&format!("`tools[{at}]` of {agent}"), &keys_in(tool), TOOL_REFERENCE_KEYS)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_another_case_or_a_first_word_finds_its_key() {
        let known = keys_of::<crate::InvokeOptions>();
        for key in ["sessionID", "session_id", "sesionId", "session", "sesion"] {
            assert_eq!(meant(key, known), Some("sessionId"), "{key}");
        }
        for key in ["region", "url", "log", "runId", ""] {
            assert_eq!(meant(key, known), None, "{key}");
        }
    }
}
