//! The steps that a recording has kept so far, and the passwords that it has seen in them.

use super::conceal::{self, Concealer};
use crate::{
    live::Entry,
    primitives::{Outcome, Role},
    session::Context,
    trace::keep_trace,
};
use kit_browser::Trace;
use kit_testfile::SavedAction;
use kit_util::mask::Mask;
use serde_json::json;
use std::{mem, sync::Arc};

struct Kept {
    action: SavedAction,
    trace: Option<Trace>,
    /// Of the document that it acted on.
    origin: Option<String>,
    has_secret: bool,
    /// How many passwords had been seen by its end.
    seen_count: usize,
}

pub struct Steps {
    context: Arc<Context>,
    test_name: String,
    keeps_passwords_inline: bool,
    kept: Vec<Kept>,
    /// What went into fields other than password fields.
    plain_texts: Vec<String>,
    /// Whether the last step is a password that is being typed key by key.
    is_keying: bool,
    pub has_seen_password: bool,
    pub failed_count: usize,
}

impl Steps {
    pub fn new(context: Arc<Context>, test_name: String, keeps_passwords_inline: bool) -> Self {
        let (kept, plain_texts) = (Vec::new(), Vec::new());
        Self {
            context,
            test_name,
            keeps_passwords_inline,
            kept,
            plain_texts,
            is_keying: false,
            has_seen_password: false,
            failed_count: 0,
        }
    }

    pub fn note(&mut self, Entry { written, role, has_secret, result, outcome }: Entry) {
        if result.error.is_some() {
            self.failed_count += 1;
        } else if role != Some(Role::Looks) {
            self.keep(written, outcome, has_secret);
        }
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

    fn keep(&mut self, mut action: SavedAction, outcome: Outcome, has_secret: bool) {
        if let Some(text) = outcome.keyed_password {
            // The keys become one `type`, whose text can be a secret.
            if let Some(last) = self.kept.last_mut().filter(|_| self.is_keying) {
                last.action.args["text"] = text.into();
                return;
            }
            action.args.as_object_mut().and_then(|args| args.shift_remove("key"));
            (action.primitive, action.args["text"], self.is_keying) = ("type".into(), json!(text), true);
        } else {
            self.finish_keying();
            let unseen = conceal::in_arms(&action, &outcome.typed);
            self.plain_texts.extend(outcome.typed.into_iter().filter(|text| !outcome.passwords.contains(text)));
            self.capture(outcome.passwords.into_iter().filter(|_| !has_secret).chain(unseen));
        }
        let seen_count = self.seen_count();
        self.kept.push(Kept { action, trace: outcome.trace, origin: outcome.origin, has_secret, seen_count });
    }

    pub fn finish_keying(&mut self) {
        if let Some(mut last) = self.kept.pop_if(|_| mem::take(&mut self.is_keying)) {
            self.capture(last.action.args["text"].as_str().map(String::from));
            last.seen_count = self.seen_count();
            self.kept.push(last);
        }
    }

    /// The actions as they are saved. Only at the end are all the secrets known, so only now do they get their names.
    pub fn take_concealed(&mut self, test_name: &str, base_url: &mut String) -> Vec<SavedAction> {
        let Context { console, placeholders, .. } = &*self.context;
        if !self.keeps_passwords_inline {
            let secrets = &mut *placeholders.secrets.lock();
            let renames = secrets.rename(test_name);
            let mut concealer = Concealer::new(secrets, test_name, &self.plain_texts);
            concealer.conceal(base_url);
            for Kept { action, has_secret, seen_count, .. } in &mut self.kept {
                conceal::rename(action, &renames);
                *has_secret |= concealer.conceal_action(action, *seen_count);
            }
        }
        let (known, no_mask) = (console.masking.lock(), Mask::default());
        let mask = if self.keeps_passwords_inline { &no_mask } else { &*known };
        let finish = |Kept { mut action, trace, origin, has_secret, .. }| {
            action.secret_origin = origin.filter(|origin| has_secret && *origin != placeholders.base_origin());
            action.description = action.description.map(|text| mask.hidden(text));
            if let Some(trace) = trace {
                keep_trace(&mut action, trace, mask);
            }
            action
        };
        mem::take(&mut self.kept).into_iter().map(finish).collect()
    }
}
