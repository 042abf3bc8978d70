//! The keys of a US keyboard.

use std::sync::LazyLock;

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    /// As `KeyboardEvent.key` has it.
    pub name: String,
    /// As `KeyboardEvent.code` has it.
    pub code: String,
    pub key_code: u8,
}

/// Each code with what it types, without and with Shift.
const PUNCTUATION: [(&str, u8, &str); 12] = [
    ("Space", 32, " "),
    ("Semicolon", 186, ";:"),
    ("Equal", 187, "=+"),
    ("Comma", 188, ",<"),
    ("Minus", 189, "-_"),
    ("Period", 190, ".>"),
    ("Slash", 191, "/?"),
    ("Backquote", 192, "`~"),
    ("BracketLeft", 219, "[{"),
    ("Backslash", 220, "\\|"),
    ("BracketRight", 221, "]}"),
    ("Quote", 222, "'\""),
];
const MODIFIERS: [(&str, u8, u8); 4] = [("Shift", 16, 16), ("Control", 17, 17), ("Alt", 18, 18), ("Meta", 91, 92)];
const OPERATORS: [(&str, u8, &str); 6] = [
    ("NumpadEqual", 187, "="),
    ("NumpadMultiply", 106, "*"),
    ("NumpadAdd", 107, "+"),
    ("NumpadSubtract", 109, "-"),
    ("NumpadDecimal", 110, "."),
    ("NumpadDivide", 111, "/"),
];
/// Runs of keys whose name is their code, with the key code of the first.
const NAMED: [(u8, &str); 15] = [
    (3, "Cancel"),
    (6, "Help"),
    (8, "Backspace Tab"),
    (12, "Clear Enter"),
    (19, "Pause CapsLock"),
    (27, "Escape Convert NonConvert Accept ModeChange"),
    (
        33,
        "PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown Select Print Execute PrintScreen Insert Delete",
    ),
    (93, "ContextMenu"),
    (144, "NumLock ScrollLock"),
    (173, "AudioVolumeMute AudioVolumeDown AudioVolumeUp MediaTrackNext MediaTrackPrevious MediaStop MediaPlayPause"),
    (225, "AltGraph"),
    (246, "Attn CrSel ExSel EraseEof Play"),
    (251, "ZoomOut"),
    (0, "Power"),
    (0, "Eject"),
];

/// A key comes before what it types with Shift, and the number pad comes last.
static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let mut keys = Vec::new();
    let mut add = |name: &str, code: &str, key_code| keys.push(Key { name: name.into(), code: code.into(), key_code });
    let mut add_typing = |code: &str, key_code, typed: &str| {
        typed.chars().for_each(|character| add(&character.to_string(), code, key_code));
    };
    for upper in b'A'..=b'Z' {
        let letter = char::from(upper);
        add_typing(&format!("Key{letter}"), upper, &format!("{}{letter}", letter.to_ascii_lowercase()));
    }
    for (digit, symbol) in (0..).zip(")!@#$%^&*(".chars()) {
        add_typing(&format!("Digit{digit}"), b'0' + digit, &format!("{digit}{symbol}"));
    }
    for (code, key_code, typed) in PUNCTUATION.into_iter().chain(OPERATORS) {
        add_typing(code, key_code, typed);
    }
    for digit in 0..10 {
        add_typing(&format!("Numpad{digit}"), 96 + digit, &digit.to_string());
    }
    for (name, left, right) in MODIFIERS {
        add(name, &format!("{name}Left"), left);
        add(name, &format!("{name}Right"), right);
    }
    for (first, names) in NAMED {
        names.split(' ').zip(first..).for_each(|(name, key_code)| add(name, name, key_code));
    }
    for number in 1..=24 {
        add(&format!("F{number}"), &format!("F{number}"), 111 + number);
    }
    add("Enter", "NumpadEnter", 13);
    keys
});

impl Key {
    /// By its name or its code. Any other single character is typed with no code.
    pub fn find(name: &str) -> Option<Self> {
        let listed = KEYS.iter().find(|key| key.name == name || key.code == name).cloned();
        listed.or_else(|| {
            (name.chars().count() == 1).then(|| Self { name: name.into(), code: String::new(), key_code: 0 })
        })
    }

    pub fn shifted(&self) -> Self {
        KEYS.iter().rfind(|key| key.code == self.code).unwrap_or(self).clone()
    }
}

#[test]
fn runs_of_keys_have_their_key_codes() {
    let codes = ["Enter", "Escape", "ArrowDown", "Delete", "F12", "MediaPlayPause", "z", "+", "Numpad7", "MetaRight"];
    assert_eq!(codes.map(|name| Key::find(name).unwrap().key_code), [13, 27, 40, 46, 123, 179, 90, 187, 103, 92]);
}
