//! Writes TypeScript. A user's text enters the output only through this file, as a literal or a comment.

use std::fmt::Write;

pub enum Piece {
    Text(String),
    Code(String),
}

/// What would end a line, or show the code in another order than it runs.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn escaped(text: &str, special: &[char]) -> String {
    let mut written = String::new();
    for c in text.chars() {
        match c {
            '\n' => written.push_str("\\n"),
            _ if c == '\\' || special.contains(&c) => written.extend(['\\', c]),
            _ if is_unprintable(c) => drop(write!(written, "\\u{:04x}", u32::from(c))),
            _ => written.push(c),
        }
    }
    written
}

pub fn string(text: &str) -> String {
    let quote = if text.contains('"') && !text.contains('\'') { '\'' } else { '"' };
    format!("{quote}{}{quote}", escaped(text, &[quote]))
}

/// An expression that joins the pieces.
pub fn joined(mut pieces: Vec<Piece>) -> String {
    pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
    let write = |piece: &Piece| match piece {
        Piece::Text(text) => escaped(text, &['`', '$']),
        Piece::Code(code) => format!("${{{code}}}"),
    };
    match &pieces[..] {
        [] => string(""),
        [Piece::Text(text)] => string(text),
        [Piece::Code(code)] => code.clone(),
        _ => format!("`{}`", pieces.iter().map(write).collect::<String>()),
    }
}

/// A leading `@` or `#` would make it a directive.
pub fn comment(text: &str) -> String {
    format!("// {}", text.replace(is_unprintable, " ").trim_start_matches([' ', '@', '#', '/']).trim_end())
}

pub fn key(name: &str) -> String {
    let is_word =
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(|c| c.is_ascii_alphanumeric());
    match name {
        // Written plainly, it would set the prototype.
        "__proto__" => format!("[{}]", string(name)),
        _ if is_word => name.into(),
        _ => string(name),
    }
}

/// Of the fields that have a value. With none it is empty, and [`arguments`] leaves it out.
pub fn options<'a>(fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let given: Vec<_> = fields.into_iter().filter_map(|(name, code)| Some(format!("{name}: {}", code?))).collect();
    if given.is_empty() { String::new() } else { format!("{{ {} }}", given.join(", ")) }
}

pub fn arguments(all: &[&str]) -> String {
    all.iter().filter(|code| !code.is_empty()).copied().collect::<Vec<_>>().join(", ")
}

/// A function that makes the call.
pub fn thunk(call: &str) -> String {
    format!("{}() => {call}", if call.contains("await ") { "async " } else { "" })
}

/// No literal spans lines, so every line may be indented.
pub fn braces(statements: &[String]) -> String {
    let indent = |line: &str| if line.is_empty() { "\n".into() } else { format!("  {line}\n") };
    format!("{{\n{}}}", statements.iter().flat_map(|it| it.split('\n')).map(indent).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn no_text_leaves_its_line(text in "(\\$\\{|[\n\r\u{2028}\u{2029}\u{202e}`'\"\\\\a]){0,12}") {
            let template = joined(vec![Piece::Text(text.clone()), Piece::Code("a".into())]);
            for code in [string(&text), comment(&text), key(&text), template] {
                prop_assert!(!code.contains(is_unprintable), "{code}");
            }
        }
    }
}
