//! Puts together a password that is typed one `press` at a time.

use super::masking::Masking;
use kit_browser::Chord;
use kit_util::mask::SHORTEST_EMBEDDED;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Keystrokes(Mutex<Typed>);

#[derive(Default)]
struct Typed {
    text: String,
    /// Whether `text` is masked only as the start of a password, and so gives way to the next, longer start.
    is_provisional: bool,
}

impl Keystrokes {
    /// Is told of every recorded step. Gives the password so far, if this one added to it or corrected it.
    pub fn note(&self, password_key: Option<&Chord>, masking: &Masking) -> Option<String> {
        let (mut typed, mut mask) = (self.0.lock(), masking.lock());
        let mut text = typed.text.clone();
        match password_key.map(|key| (key.character(), key.to_string())) {
            Some((Some(character), _)) => text += &character,
            Some((None, name)) if name == "Backspace" && !text.is_empty() => drop(text.pop()),
            _ => {
                mask.add(&std::mem::take(&mut *typed).text);
                return None;
            }
        }
        if typed.is_provisional {
            mask.remove(&typed.text);
        }
        let is_provisional = text.len() >= SHORTEST_EMBEDDED && !mask.has(&text);
        if is_provisional {
            mask.add(&text);
        }
        *typed = Typed { text: text.clone(), is_provisional };
        Some(text)
    }
}
