//! Decides which of one file's functions are runners.

use super::{
    directives::{self, DIRECTIVE, Directives},
    module::{ANONYMOUS, Module},
    types::{Discovery, FoundRunner, Problem, RunnerFile, Search},
};
use crate::secrets::VARIABLE_PREFIX;
use oxc::{allocator::Allocator, ast::ast::Program, ast_visit::Visit, parser::Parser, span::SourceType};
use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

struct Source<'a> {
    path: &'a Path,
    line_ends: Vec<usize>,
}

impl Source<'_> {
    fn line(&self, offset: u32) -> usize {
        1 + self.line_ends.partition_point(|end| *end < offset as usize)
    }

    fn problem(&self, offset: u32, message: impl ToString) -> Problem {
        Problem { line: Some(self.line(offset)), ..Problem::of_file(self.path, message) }
    }
}

pub fn scan(path: &Path, text: &str, search: &Search, found: &mut Discovery) {
    let source = Source { path, line_ends: text.match_indices('\n').map(|(at, _)| at).collect() };
    let allocator = Allocator::default();
    let kind = SourceType::from_path(path).unwrap_or_default().with_module(true);
    let parsed = Parser::new(&allocator, text, kind).parse();
    if let Some(error) = parsed.diagnostics.errors().next() {
        let offset = error.labels.first().map_or(0, |label| label.offset());
        return found.errors.push(source.problem(offset, format!("cannot be parsed: {}", error.message)));
    }
    let program = &parsed.program;
    let module = Module::read(program);
    let descriptions = descriptions(program);
    let file_directive = directives::position(&program.directives);
    let takes_all = file_directive.is_some() || !search.require_directive || search.names.is_some();

    let mut file =
        RunnerFile { recording: None, path: path.display().to_string(), runners: Vec::new(), appendix: String::new() };
    let mut accounted_for: HashSet<_> = file_directive.into_iter().collect();
    let mut names = HashSet::new();
    let reads_secret = text.contains(VARIABLE_PREFIX).then_some(true);
    let mut exported: Vec<_> =
        module.exports.iter().filter_map(|(local, name)| Some((module.functions.get(local)?, *local, *name))).collect();
    exported.sort_by_key(|(function, ..)| function.start);
    for (function, local, export_name) in exported {
        accounted_for.extend(function.directive);
        let name = if export_name == "default" { local } else { export_name };
        if search.names.as_ref().is_some_and(|wanted| !wanted.iter().any(|it| it == name)) {
            continue;
        }
        if !function.is_async {
            let problem =
                |at| source.problem(at, format!("\"{name}\" has \"{DIRECTIVE}\" but is not an async function"));
            found.errors.extend(function.directive.map(problem));
            continue;
        }
        if !takes_all && function.directive.is_none() {
            continue;
        }
        if name == ANONYMOUS {
            found.warnings.push(source.problem(function.start, "an anonymous default export is skipped: name it"));
        } else if names.insert((name, local)) {
            let private_name = format!("__inputSchema_{}", identifier_of(name));
            let private = module.schema_export(function, &private_name);
            let by_name = [format!("{name}InputSchema"), format!("{name}Schema")];
            let by_type = private.is_some().then(|| private_name.clone());
            let mut schema_exports: Vec<_> = by_name.into_iter().chain(by_type).chain(["InputSchema".into()]).collect();
            schema_exports.retain(|it| *it == private_name || module.may_export(it));
            // Such a file would be executed a second time for nothing.
            if search.names.is_some() && schema_exports.is_empty() {
                continue;
            }
            file.appendix.extend(private);
            file.runners.push(FoundRunner {
                name: name.into(),
                export_name: export_name.into(),
                line: source.line(function.start),
                description: descriptions.get(&function.start).cloned(),
                schema_exports,
                is_private: None,
                reads_secret,
            });
        }
    }

    for (local, name) in module.exports.iter().filter(|_| file_directive.is_some()) {
        let skipped =
            |at: &u32| source.problem(*at, format!("\"{name}\" is skipped: its function is wrapped in a call"));
        found.warnings.extend(module.wrapped.get(local).map(skipped));
    }

    let mut all = Directives::default();
    all.visit_program(program);
    let unexported = format!("\"{DIRECTIVE}\" is ignored: its function is not exported, or is wrapped in a call");
    let unused = all.valid.into_iter().filter(|at| !accounted_for.contains(at)).map(|at| (at, unexported.clone()));
    found.warnings.extend(all.mistakes.into_iter().chain(unused).map(|(at, message)| source.problem(at, message)));
    if !file.runners.is_empty() {
        found.files.push(file);
    }
}

/// An export's name may be any string.
fn identifier_of(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() { c.into() } else { format!("_{:x}_", c as u32) }).collect()
}

/// The text of each `/** … */` before its tags, by the position of the statement that it describes.
fn descriptions(program: &Program) -> HashMap<u32, String> {
    let describe = |comment: &oxc::ast::Comment| {
        let lines = comment.content_span().source_text(program.source_text).lines();
        let lines =
            lines.map(|line| line.trim().trim_start_matches('*')).take_while(|line| !line.trim().starts_with('@'));
        let text = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then_some((comment.attached_to, text))
    };
    program.comments.iter().filter(|comment| comment.is_jsdoc()).filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const FORMS: [&str; 5] = [
        "export async function NAME() { BODY }",
        "export const NAME = async () => { BODY };",
        "export const NAME = (async function () { BODY }) satisfies Runner;",
        "const NAME: Runner = async () => { BODY }; export { NAME };",
        "async function own_NAME() { BODY } export { own_NAME as NAME };",
    ];
    const BODIES: [(&str, bool); 6] = [
        ("'use runner'", true),
        ("/* first */ 'use strict'; \"use runner\"; return 1;", true),
        ("// 'use runner'\n", false),
        ("return 'use runner';", false),
        ("run(); 'use runner';", false),
        ("'use runer';", false),
    ];

    proptest! {
        #[test]
        fn only_a_leading_directive_makes_a_runner(picks in prop::collection::vec((0..5_usize, 0..6_usize), 0..8)) {
            let function = |(at, (form, body)): (usize, &(usize, usize))| {
                FORMS[*form].replace("NAME", &format!("r{at}")).replace("BODY", BODIES[*body].0) + "\r\n"
            };
            let (search, mut found) = (Search { require_directive: true, ..Search::default() }, Discovery::default());
            scan(Path::new("a.ts"), &picks.iter().enumerate().map(function).collect::<String>(), &search, &mut found);
            let names: Vec<_> = found.files.iter().flat_map(|file| &file.runners).map(|it| it.name.clone()).collect();
            let wanted = picks.iter().enumerate().filter(|(_, (_, body))| BODIES[*body].1).map(|(at, _)| format!("r{at}"));
            prop_assert_eq!(names, wanted.collect::<Vec<_>>());
            prop_assert_eq!(found.warnings.len(), picks.iter().filter(|(_, body)| *body > 3).count());
            prop_assert!(found.errors.is_empty());
        }
    }
}
