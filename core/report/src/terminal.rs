/// Assertion libraries colour their messages.
pub fn without_terminal_codes(text: String) -> String {
    if !text.contains('\u{1b}') {
        return text;
    }
    // The stripper would take the tabs too.
    text.split('\t').map(strip_ansi_escapes::strip_str).collect::<Vec<_>>().join("\t")
}
