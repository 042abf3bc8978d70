//! The one place where secrets are taken out of what leaves the engine.

use kit_util::{json, mask::Mask};
use parking_lot::{Mutex, MutexGuard};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{mem, sync::Arc};

/// Fields that hold the protocol's own words, or what a program needs to find a file. All others are masked.
const VERBATIM: [&str; 20] = [
    "block_mode",
    "block_type",
    "by",
    "class",
    "completed_at",
    "ended_by",
    "execution_id",
    "file",
    "finished_at",
    "method",
    "path",
    "primitive",
    "request_id",
    "runner_type",
    "screenshot",
    "secrets",
    "started_at",
    "status",
    "type",
    "verification",
];
/// Fields that name the test, at the top of a message.
const NAMES: [&str; 3] = ["name", "session_name", "test_case_id"];
/// Fields that hold a page's or a user's own data, whose keys and numbers may be secrets too.
const DATA: [&str; 2] = ["result", "schema"];

/// The secrets that an invocation has learnt of so far.
#[derive(Clone)]
pub struct Masking(Arc<Mutex<Mask>>);

impl Default for Masking {
    fn default() -> Self {
        let mut mask = Mask::default();
        mask.hides_credentials = true;
        Self(Arc::new(mask.into()))
    }
}

impl Masking {
    pub fn lock(&self) -> MutexGuard<'_, Mask> {
        self.0.lock()
    }

    pub fn add(&self, secret: &str) {
        self.lock().add(secret);
    }

    pub fn text(&self, text: String) -> String {
        self.lock().hidden_though_cut(text)
    }

    pub fn would_hide(&self, text: &str) -> bool {
        self.lock().hidden(text.into()) != text
    }

    pub fn value(&self, message: &impl Serialize) -> Value {
        let mut message = json!(message);
        let fields = message.as_object_mut().into_iter().flatten();
        hide_fields(&self.lock(), fields.filter(|(key, _)| !NAMES.contains(&key.as_str())));
        message
    }

    /// For a caller in this process, such as a model's tools.
    pub fn typed<T: Serialize + DeserializeOwned>(&self, message: &T) -> T {
        serde_json::from_value(self.value(message)).expect("masking changes only free text")
    }

    /// Masks every text of something that is no message, such as an element's identity.
    pub fn hide_all<T: Serialize + DeserializeOwned>(&self, data: &mut T) {
        let mask = self.lock();
        if mask.has_secrets() {
            let mut tree = json!(data);
            json::edit_strings(&mut tree, &mut |text| *text = mask.hidden_though_cut(mem::take(text)));
            if let Ok(masked) = serde_json::from_value(tree) {
                *data = masked;
            }
        }
    }

    pub fn json(&self, message: &impl Serialize) -> String {
        let plain = json::to_string(message);
        let may_hold_secret = self.lock().has_secrets() || plain.contains('@');
        if may_hold_secret { self.value(message).to_string() } else { plain }
    }
}

fn hide_fields<'a>(mask: &Mask, fields: impl Iterator<Item = (&'a String, &'a mut Value)>) {
    for (key, value) in fields {
        if DATA.contains(&key.as_str()) {
            mask.hide_in(value);
        } else if !VERBATIM.contains(&key.as_str()) {
            hide(mask, value);
        }
    }
}

fn hide(mask: &Mask, value: &mut Value) {
    match value {
        Value::String(text) => *text = mask.hidden_though_cut(mem::take(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| hide(mask, item)),
        Value::Object(fields) => hide_fields(mask, fields.iter_mut()),
        _ => {}
    }
}

#[test]
fn a_secret_that_is_a_word_of_the_protocol_spares_the_protocol() {
    let masking = Masking::default();
    masking.add("failed");
    let message = json!({ "status": "failed", "new": ["it failed"], "result": { "status": "failed" } });
    let masked = json!({ "status": "failed", "new": ["it ********"], "result": { "status": "********" } });
    assert_eq!(masking.value(&message), masked);
}
