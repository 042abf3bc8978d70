//! Chords, and the events that they send.

use super::layout::Key;
use crate::cdp::commands::KeyEvent;
use schemars::JsonSchema;
use serde::Deserialize;
use std::fmt;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema, TS)]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
    ControlOrMeta,
}

const CONTROL_OR_META: &str = if cfg!(target_os = "macos") { "Meta" } else { "Control" };
const META: u8 = 4;
const SHIFT: u8 = 8;

/// A key, or keys that go down in order and come up in reverse: `Enter`, `Control+a`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema, TS)]
#[serde(try_from = "String")]
pub struct Chord(
    #[schemars(with = "String")]
    #[ts(type = "string")]
    Vec<Key>,
);

impl Key {
    fn named(name: &str) -> Option<Self> {
        let name = match name {
            "ControlOrMeta" => CONTROL_OR_META,
            "Ctrl" => "Control",
            "Cmd" => "Meta",
            "Esc" => "Escape",
            "\t" => "Tab",
            "\n" | "\r" => "Enter",
            other => other,
        };
        Self::find(name)
    }

    fn modifier_bit(&self) -> u8 {
        ["Alt", "Control", "Meta", "Shift"].iter().position(|name| *name == self.name).map_or(0, |place| 1 << place)
    }

    fn text(&self) -> Option<String> {
        match self.name.as_str() {
            "Enter" => Some("\r".into()),
            name => (name.chars().count() == 1).then(|| name.into()),
        }
    }

    /// On macOS these are menu commands, which a key event alone does not run.
    fn editing_command(&self, modifiers: u8) -> Option<&'static str> {
        let commands = [("KeyA", "selectAll"), ("KeyC", "copy"), ("KeyV", "paste"), ("KeyX", "cut"), ("KeyZ", "undo")];
        let command = commands.into_iter().find(|(code, _)| *code == self.code)?.1;
        (cfg!(target_os = "macos") && modifiers == META).then_some(command)
    }

    fn event(&self, is_down: bool, modifiers: u8) -> KeyEvent {
        let key = if modifiers & SHIFT == 0 { self.clone() } else { self.shifted() };
        let text = key.text().filter(|_| is_down && modifiers & !SHIFT == 0);
        let location = match &key.code {
            code if code.starts_with("Numpad") => 3,
            code if key.modifier_bit() != 0 => 1 + u8::from(code.ends_with("Right")),
            _ => 0,
        };
        KeyEvent {
            r#type: match (is_down, &text) {
                (true, Some(_)) => "keyDown",
                (true, None) => "rawKeyDown",
                (false, _) => "keyUp",
            },
            commands: key.editing_command(modifiers).filter(|_| is_down).map(|command| [command]),
            key: key.name,
            code: key.code,
            windows_virtual_key_code: key.key_code,
            location,
            is_keypad: location == 3,
            modifiers,
            unmodified_text: text.clone(),
            text,
        }
    }
}

impl TryFrom<String> for Chord {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let names: Vec<_> = match text.strip_suffix('+') {
            Some("") => vec!["+"],
            Some(held) if held.ends_with('+') => held[..held.len() - 1].split('+').chain(["+"]).collect(),
            _ => text.split('+').collect(),
        };
        let key = |name: &str| {
            let unknown =
                || format!("{name:?} is not a key; use a character or a name such as Enter, Tab or ArrowDown");
            Key::named(name).filter(|_| !name.is_empty()).ok_or_else(unknown)
        };
        names.into_iter().map(key).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|key| key.name.as_str()).collect::<Vec<_>>().join("+"))
    }
}

impl Chord {
    pub fn may_paste(&self) -> bool {
        matches!(&self.0[..], [_, .., last] if last.code == "KeyV" || last.code == "Insert")
    }

    pub(crate) fn of_modifiers(modifiers: &[Modifier]) -> Self {
        Self(modifiers.iter().filter_map(|modifier| Key::named(&format!("{modifier:?}"))).collect())
    }

    /// The character that it types, if it types one.
    pub fn character(&self) -> Option<String> {
        self.presses().filter_map(|press| press.text).last().filter(|text| text != "\r")
    }

    /// Its name, unless that would spell out a character of what may be a password.
    pub fn label(&self) -> String {
        self.character().map_or_else(|| self.to_string(), |_| "a character".into())
    }

    pub(crate) fn typing(character: char) -> Self {
        Self(Key::named(&character.to_string()).into_iter().collect())
    }

    pub(crate) fn of_keys(names: &[&str]) -> Self {
        Self(names.iter().copied().filter_map(Key::named).collect())
    }

    pub(crate) fn modifier_bits(&self) -> u8 {
        bits(&self.0)
    }

    pub(crate) fn presses(&self) -> impl Iterator<Item = KeyEvent> {
        (0..self.0.len()).map(|held| self.0[held].event(true, bits(&self.0[..=held])))
    }

    pub(crate) fn releases(&self) -> impl Iterator<Item = KeyEvent> {
        (0..self.0.len()).rev().map(|held| self.0[held].event(false, bits(&self.0[..held])))
    }
}

fn bits(keys: &[Key]) -> u8 {
    keys.iter().fold(0, |bits, key| bits | key.modifier_bit())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn typed(chord: &str) -> String {
        Chord::try_from(chord.to_owned()).unwrap().presses().filter_map(|press| press.text).collect()
    }

    #[test]
    fn chords_type_what_a_keyboard_would() {
        let cases = [("a", "a"), ("Shift+a", "A"), ("Shift+Digit1", "!"), ("+", "+"), ("Shift++", "+"), ("é", "é")];
        for (chord, text) in cases.into_iter().chain([("Space", " "), ("Control+a", ""), ("Enter", "\r"), ("Tab", "")])
        {
            assert_eq!(typed(chord), text, "{chord}");
        }
    }

    #[test]
    fn unknown_keys_are_named() {
        for chord in ["", "Control+", "Entr", "Control+Entr"] {
            assert!(Chord::try_from(chord.to_owned()).unwrap_err().contains("is not a key"), "{chord}");
        }
    }

    proptest! {
        #[test]
        fn a_chord_reads_back_and_releases_every_key(text in r"((Shift|Control|Alt|\PC)?\+){0,3}(Enter|\PC)?") {
            if let Ok(chord) = Chord::try_from(text) {
                prop_assert_eq!(&Chord::try_from(chord.to_string()).unwrap(), &chord);
                prop_assert_eq!(chord.releases().last().unwrap().modifiers, 0);
            }
        }
    }
}
