//! JavaScript's regular expressions, with a bound on the work of a search.
//!
//! A pattern is parsed by JavaScript's grammar and written out in Rust's, so that `\d`, `\b`, `.` and the rest keep
//! their meaning. Most then run in linear time. Look-around and back-references need backtracking, which is counted.

use oxc_allocator::Allocator;
use oxc_regular_expression::{
    LiteralParser, Options,
    ast::{
        BoundaryAssertionKind, CapturingGroup, CharacterClass, CharacterClassContents, CharacterClassEscapeKind,
        Disjunction, IgnoreGroup, LookAroundAssertionKind, Modifier, Quantifier, Term,
    },
};
use std::borrow::Cow;

const MAX_BACKTRACKS: usize = 1_000_000;
/// The parser recurses into each group.
const MAX_GROUPS: usize = 250;

/// JavaScript matches UTF-16 units. Rust has no `char` for half a pair, so one is moved up to a private-use plane.
const SURROGATE_SHIFT: u32 = 0xF_0000;
const SURROGATES: (u32, u32) = (0xD800, 0xDFFF);

const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r\x{20}\x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";
const WITHIN_LINE: &str = r"[^\n\r\x{2028}\x{2029}]";
const ANYTHING: &str = r"[\s\S]";
const NOTHING: &str = r"[^\s\S]";
const BOUNDARY: &str = r"(?-u:\b)";
const NO_BOUNDARY: &str = r"(?-u:\B)";

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidPattern(String);

/// The search ended with no answer.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("gave up after {MAX_BACKTRACKS} steps of backtracking; look for a repeat inside a repeat, such as (a+)+")]
pub struct GaveUp;

#[derive(Clone, Debug)]
pub struct Pattern(Engine);

#[derive(Clone, Debug)]
enum Engine {
    Linear(regex::Regex),
    Backtracking(Box<fancy_regex::Regex>),
}

impl Pattern {
    /// As `new RegExp(source)`.
    pub fn new(source: &str) -> Result<Self, InvalidPattern> {
        Self::compile(&translate(source)?)
    }

    /// As `new RegExp(source, "i")`.
    pub fn ignoring_case(source: &str) -> Result<Self, InvalidPattern> {
        Self::compile(&format!("(?i:{})", translate(source)?))
    }

    fn compile(translated: &str) -> Result<Self, InvalidPattern> {
        if let Ok(linear) = regex::Regex::new(translated) {
            return Ok(Self(Engine::Linear(linear)));
        }
        // The backtracking engine has no ASCII word boundary of its own.
        let word = format!("[{WORD}]");
        let spelt_out = translated
            .replace(BOUNDARY, &format!("(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"))
            .replace(NO_BOUNDARY, &format!("(?:(?<={word})(?={word})|(?<!{word})(?!{word}))"));
        let built = fancy_regex::RegexBuilder::new(&spelt_out).backtrack_limit(MAX_BACKTRACKS).build();
        let backtracking = built.map_err(|error| InvalidPattern(format!("it is too complex ({error})")))?;
        Ok(Self(Engine::Backtracking(backtracking.into())))
    }

    /// Whether it matches anywhere in the text.
    pub fn is_match(&self, text: &str) -> Result<bool, GaveUp> {
        let units = as_utf16_units(text);
        match &self.0 {
            Engine::Linear(regex) => Ok(regex.is_match(&units)),
            Engine::Backtracking(regex) => regex.is_match(&*units).map_err(|_| GaveUp),
        }
    }
}

fn as_utf16_units(text: &str) -> Cow<'_, str> {
    if text.chars().all(|it| it.len_utf16() == 1) {
        return text.into();
    }
    text.encode_utf16().filter_map(|unit| char::from_u32(shifted(unit.into()))).collect()
}

fn shifted(unit: u32) -> u32 {
    if (SURROGATES.0..=SURROGATES.1).contains(&unit) { unit + SURROGATE_SHIFT } else { unit }
}

fn translate(source: &str) -> Result<String, InvalidPattern> {
    if source.matches('(').count() > MAX_GROUPS {
        return Err(InvalidPattern(format!("it has more than {MAX_GROUPS} groups")));
    }
    let allocator = Allocator::default();
    let parsed = LiteralParser::new(&allocator, source, None, Options::default()).parse().map_err(|error| {
        InvalidPattern(error.to_string().trim_start_matches("Invalid regular expression: ").to_owned())
    })?;
    Ok(Translator { groups: Vec::new(), flags: Modifier::empty() }.disjunction(&parsed.body))
}

struct Group {
    name: Option<String>,
    is_closed: bool,
}

struct Translator {
    /// The capturing groups met so far.
    groups: Vec<Group>,
    flags: Modifier,
}

impl Translator {
    fn disjunction(&mut self, disjunction: &Disjunction) -> String {
        let mut alternatives = Vec::<String>::new();
        for alternative in &disjunction.body {
            alternatives.push(alternative.body.iter().map(|term| self.term(term)).collect());
        }
        alternatives.join("|")
    }

    fn term(&mut self, term: &Term) -> String {
        match term {
            Term::BoundaryAssertion(boundary) => self.boundary(&boundary.kind),
            Term::LookAroundAssertion(look) => {
                let opening = match look.kind {
                    LookAroundAssertionKind::Lookahead => "(?=",
                    LookAroundAssertionKind::NegativeLookahead => "(?!",
                    LookAroundAssertionKind::Lookbehind => "(?<=",
                    LookAroundAssertionKind::NegativeLookbehind => "(?<!",
                };
                format!("{opening}{})", self.disjunction(&look.body))
            }
            Term::Quantifier(quantifier) => self.quantifier(quantifier),
            Term::Character(character) => literal(character.value),
            Term::Dot(_) => if self.flags.contains(Modifier::S) { ANYTHING } else { WITHIN_LINE }.into(),
            Term::CharacterClassEscape(escape) => class_escape(&escape.kind),
            Term::CharacterClass(members) => class(members),
            Term::CapturingGroup(group) => self.capturing_group(group),
            Term::IgnoreGroup(group) => self.plain_group(group),
            Term::IndexedReference(reference) => self.reference(|number, _| number == reference.index as usize),
            Term::NamedReference(reference) => {
                self.reference(|_, group| group.name.as_deref() == Some(reference.name.as_str()))
            }
            // Only the `u` flag gives these.
            Term::UnicodePropertyEscape(_) => NOTHING.into(),
        }
    }

    fn boundary(&self, kind: &BoundaryAssertionKind) -> String {
        let is_multiline = self.flags.contains(Modifier::M);
        match kind {
            BoundaryAssertionKind::Start if is_multiline => format!("(?<!{WITHIN_LINE})"),
            BoundaryAssertionKind::End if is_multiline => format!("(?!{WITHIN_LINE})"),
            BoundaryAssertionKind::Start => r"\A".into(),
            BoundaryAssertionKind::End => r"\z".into(),
            BoundaryAssertionKind::Boundary => BOUNDARY.into(),
            BoundaryAssertionKind::NegativeBoundary => NO_BOUNDARY.into(),
        }
    }

    fn quantifier(&mut self, quantifier: &Quantifier) -> String {
        let (body, min) = (self.term(&quantifier.body), quantifier.min);
        let takes_no_text = body.is_empty() || matches!(quantifier.body, Term::LookAroundAssertion(_));
        if takes_no_text {
            return if min == 0 { format!("(?:|{body})") } else { body };
        }
        let max = quantifier.max.map(|max| max.to_string()).unwrap_or_default();
        let laziness = if quantifier.greedy { "" } else { "?" };
        format!("(?:{body}){{{min},{max}}}{laziness}")
    }

    fn capturing_group(&mut self, group: &CapturingGroup) -> String {
        let index = self.groups.len();
        self.groups.push(Group { name: group.name.as_ref().map(|name| name.as_str().into()), is_closed: false });
        let body = self.disjunction(&group.body);
        self.groups[index].is_closed = true;
        format!("({body})")
    }

    fn plain_group(&mut self, group: &IgnoreGroup) -> String {
        let outer = self.flags;
        let (on, off) =
            group.modifiers.as_ref().map_or((Modifier::empty(), Modifier::empty()), |it| (it.enabling, it.disabling));
        self.flags = (outer | on) - off;
        let body = self.disjunction(&group.body);
        self.flags = outer;
        let case = match (on.contains(Modifier::I), off.contains(Modifier::I)) {
            (true, _) => "i",
            (_, true) => "-i",
            _ => "",
        };
        if body.is_empty() { body } else { format!("(?{case}:{body})") }
    }

    /// In JavaScript, a reference to a group that has captured nothing matches the empty text.
    fn reference(&self, is_meant: impl Fn(usize, &Group) -> bool) -> String {
        let meant = (1..).zip(&self.groups).filter(|(number, group)| group.is_closed && is_meant(*number, group));
        meant.map(|(number, _)| format!(r"(?({number})\{number}|)")).collect::<Vec<_>>().concat()
    }
}

fn literal(unit: u32) -> String {
    format!(r"\x{{{:X}}}", shifted(unit))
}

fn class_escape(kind: &CharacterClassEscapeKind) -> String {
    match kind {
        CharacterClassEscapeKind::D => "[0-9]".into(),
        CharacterClassEscapeKind::NegativeD => "[^0-9]".into(),
        CharacterClassEscapeKind::S => format!("[{SPACE}]"),
        CharacterClassEscapeKind::NegativeS => format!("[^{SPACE}]"),
        CharacterClassEscapeKind::W => format!("[{WORD}]"),
        CharacterClassEscapeKind::NegativeW => format!("[^{WORD}]"),
    }
}

/// Cut at the surrogates, since those are shifted.
fn range(min: u32, max: u32) -> String {
    let blocks = [(0, SURROGATES.0 - 1), SURROGATES, (SURROGATES.1 + 1, 0xFFFF)];
    let parts = blocks.into_iter().map(|(first, last)| (min.max(first), max.min(last)));
    parts.filter(|(first, last)| first <= last).map(|(first, last)| literal(first) + "-" + &literal(last)).collect()
}

fn class(class: &CharacterClass) -> String {
    let member = |member: &CharacterClassContents| match member {
        CharacterClassContents::Character(character) => literal(character.value),
        CharacterClassContents::CharacterClassRange(it) => range(it.min.value, it.max.value),
        CharacterClassContents::CharacterClassEscape(escape) => class_escape(&escape.kind),
        // Only the `u` and `v` flags give the rest.
        _ => String::new(),
    };
    let members: String = class.body.iter().map(member).collect();
    match (members.is_empty(), class.negative) {
        (true, true) => ANYTHING.into(),
        (true, false) => NOTHING.into(),
        (false, true) => format!("[^{members}]"),
        (false, false) => format!("[{members}]"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn both_engines_keep_the_meaning_that_javascript_gives() {
        let cases = [
            (r"^\d$", "٣", false),
            (r"^\w$", "é", false),
            (r"caf\b", "café", true),
            (r"caf\B", "café", false),
            (r"^\s$", "\u{feff}", true),
            (r"a$", "a\n", false),
            (r"a.b", "a\rb", false),
            (r"^[^]$", "\n", true),
            (r"[]", "a", false),
            (r"^[[a&&b]$", "&", true),
            (r"^a{,2}\z$", "a{,2}z", true),
            (r"^..$", "😀", true),
            (r"^[\ud800-\udbff][\udc00-\udfff]😀$", "😁😀", true),
            (r"^(a)?\1b$", "b", true),
            (r"^(?<it>a|b)\k<it>$", "ab", false),
            (r"(?<=\$\d+)x", "$12x", true),
            (r"(?m:^b$)", "a\nb\nc", true),
        ];
        for (source, text, expected) in cases {
            for source in [source.to_owned(), format!("(?!never){source}")] {
                assert_eq!(Pattern::new(&source).unwrap().is_match(text), Ok(expected), "{source} on {text:?}");
            }
        }
    }

    #[test]
    fn a_runaway_search_is_answered_or_gives_up() {
        let search = |source| Pattern::new(source).unwrap().is_match(&format!("/orders/{}!", "a".repeat(60)));
        assert_eq!(search("/(a+)+$"), Ok(false));
        assert_ne!(search(r"^(?!.*login).*/orders/([\w-]+/?)+$"), Ok(true));
        assert_eq!(search(r"/((?!b)a+)+\1$"), Err(GaveUp));
    }

    #[test]
    fn what_javascript_refuses_is_refused() {
        for source in ["(", "a**", "(?i)a", "[b-a]", &"(".repeat(100_000)] {
            assert!(Pattern::new(source).is_err());
        }
    }

    proptest! {
        #[test]
        fn any_source_is_refused_or_searched(source in r"[ab1()\[\]{}|*+?^$.\\<=!:,-]{0,12}", text in "[ab1 ]{0,8}") {
            if let Ok(pattern) = Pattern::new(&source) {
                prop_assert!(pattern.is_match(&text).is_ok());
            }
        }
    }
}
