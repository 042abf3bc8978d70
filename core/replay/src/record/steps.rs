//! The steps that a recording has kept so far, and the passwords that it has seen in them.

use super::conceal::{self, Concealer};
use crate::{
    live::Entry,
    primitives::{CATALOG, Outcome, Role},
    protocol::EndedBy,
    session::Context,
    verdict::{Observation, Varying},
};
use kit_browser::Class;
use kit_testfile::{SavedAction, placeholder};
use kit_util::json;
use serde_json::json;
use std::{fs, mem, path::PathBuf, sync::Arc};
use tokio::time::Instant;

#[derive(Clone)]
pub struct Kept {
    pub action: SavedAction,
    pub role: Role,
    pub asserts_absence: bool,
    pub observation: Option<Observation>,
    /// Of the document that it acted on.
    origin: Option<String>,
    has_secret: bool,
    /// How many passwords had been seen by its end.
    seen_count: usize,
    saved_picture: Option<PathBuf>,
}

pub struct Steps {
    context: Arc<Context>,
    test_name: String,
    keeps_passwords_inline: bool,
    pub kept: Vec<Kept>,
    /// Steps that were dropped. What followed from them is no other step's doing.
    pub undone: Vec<Observation>,
    /// What went into fields other than password fields.
    plain_texts: Vec<String>,
    /// Whether the last step is a password that is being typed key by key.
    is_keying: bool,
    pub has_seen_password: bool,
    pub failed_count: usize,
    /// Whether the latest step, and the latest assertion, failed.
    has_last_failed: bool,
    has_assertion_failed: bool,
}

impl Steps {
    pub fn new(context: Arc<Context>, test_name: String, keeps_passwords_inline: bool) -> Self {
        let (kept, plain_texts) = (Vec::new(), Vec::new());
        Self {
            context,
            test_name,
            keeps_passwords_inline,
            kept,
            undone: Vec::new(),
            plain_texts,
            is_keying: false,
            has_seen_password: false,
            failed_count: 0,
            has_last_failed: false,
            has_assertion_failed: false,
        }
    }

    pub fn note(&mut self, Entry { written, role, asserts_absence, has_secret, result, outcome }: Entry) {
        let has_failed = result.error.is_some();
        self.failed_count += usize::from(has_failed);
        let Some(role) = role.filter(|role| *role != Role::Looks) else {
            // A command that could not be read was most likely meant as a step.
            self.has_last_failed |= role.is_none();
            return;
        };
        self.has_last_failed = has_failed;
        if role == Role::Asserts || result.error.is_some_and(|error| error.class == Class::CheckFailed) {
            self.has_assertion_failed = has_failed;
        }
        if !has_failed {
            self.keep(written, role, asserts_absence, outcome, has_secret);
        }
    }

    /// Their pictures go with them. Gives the dropped steps in words, and whether an assertion is now the last.
    pub fn undo(&mut self, count: usize) -> (Vec<String>, bool) {
        self.finish_keying();
        (self.has_last_failed, self.has_assertion_failed) = (false, false);
        let dropped = self.kept.split_off(self.kept.len().saturating_sub(count));
        let words = dropped.iter().map(|step| CATALOG.words(&step.action)).collect();
        dropped.iter().flat_map(|step| &step.saved_picture).for_each(|path| drop(fs::remove_file(path)));
        self.undone.extend(dropped.into_iter().filter_map(|step| step.observation));
        (words, self.kept.last().is_some_and(|step| step.role == Role::Asserts))
    }

    /// Why the steps so far would not make a good test.
    pub fn flaw(&self, ended_by: EndedBy) -> Option<&'static str> {
        let was_cut_short = ended_by == EndedBy::Eof && self.has_last_failed;
        let flaw = self.has_assertion_failed.then_some("its last assertion failed");
        flaw.or(was_cut_short.then_some("the input ended after a failed step"))
    }

    pub fn capture(&mut self, passwords: impl IntoIterator<Item = String>) {
        for password in passwords.into_iter().filter(|password| !password.is_empty()) {
            self.has_seen_password = true;
            if !self.keeps_passwords_inline {
                self.context.placeholders.secrets.lock().keep(&self.test_name, &password);
            }
        }
    }

    fn seen_count(&self) -> usize {
        self.context.placeholders.secrets.lock().captured().len()
    }

    fn keep(&mut self, mut action: SavedAction, role: Role, asserts_absence: bool, outcome: Outcome, has_secret: bool) {
        if let Some(text) = outcome.keyed_password {
            // The keys become one `type`, whose text can be a secret.
            if let Some(last) = self.kept.last_mut().filter(|_| self.is_keying) {
                last.action.args["text"] = text.into();
                last.observation.iter_mut().for_each(|observation| observation.ended = Instant::now());
                return;
            }
            action.args.as_object_mut().and_then(|args| args.shift_remove("key"));
            (action.primitive, action.args["text"], self.is_keying) = ("type".into(), json!(text), true);
        } else {
            self.finish_keying();
            let unseen = conceal::in_arms(&action, &outcome.typed);
            self.plain_texts.extend(outcome.typed.into_iter().filter(|text| !outcome.passwords.contains(text)));
            let began = outcome.observation.as_ref().map_or_else(Instant::now, |observation| observation.began);
            let variables = &self.context.placeholders.variables;
            Varying::at(began, variables).generalise_arguments(&action.primitive, &mut action.args, role == Role::Acts);
            // A password that is made anew in each run has no value to keep.
            let written = action.args.to_string();
            let is_made = |password: &String| {
                placeholder::varies(&written) && !written.contains(json::to_string(password).trim_matches('"'))
            };
            let passwords: Vec<_> = outcome.passwords.into_iter().filter(|it| !has_secret && !is_made(it)).collect();
            self.capture(passwords.into_iter().chain(unseen));
        }
        if let Some(status) = outcome.status {
            action.args["status"] = status.into();
        }
        let seen_count = self.seen_count();
        self.kept.push(Kept {
            action,
            role,
            asserts_absence,
            observation: outcome.observation,
            origin: outcome.origin,
            has_secret,
            seen_count,
            saved_picture: outcome.saved_picture,
        });
    }

    pub fn finish_keying(&mut self) {
        if let Some(mut last) = self.kept.pop_if(|_| mem::take(&mut self.is_keying)) {
            self.capture(last.action.args["text"].as_str().map(String::from));
            last.seen_count = self.seen_count();
            self.kept.push(last);
        }
    }

    /// The steps as they are saved. Only at the end are all the secrets known, so only now do they get their names.
    pub fn concealed(&mut self, test_name: &str, base_url: &mut String) -> Vec<Kept> {
        let Context { console, placeholders, .. } = &*self.context;
        self.test_name = test_name.into();
        if !self.keeps_passwords_inline {
            let secrets = &mut *placeholders.secrets.lock();
            let renames = secrets.rename(test_name);
            let mut concealer = Concealer::new(secrets, test_name, &self.plain_texts);
            concealer.conceal(base_url);
            for Kept { action, has_secret, seen_count, .. } in &mut self.kept {
                conceal::rename(action, &renames);
                *has_secret |= concealer.conceal_action(action, *seen_count);
                action.description = action.description.take().map(|text| console.masking.text(text));
            }
        }
        for Kept { action, origin, has_secret, .. } in &mut self.kept {
            action.secret_origin = origin.clone().filter(|origin| *has_secret && *origin != placeholders.base_origin());
        }
        self.kept.clone()
    }
}
