//! Finds every string statement that is, or was meant to be, the directive.

use oxc::{
    ast::ast::{Directive, Expression, ExpressionStatement},
    ast_visit::{Visit, walk},
};

pub const DIRECTIVE: &str = "use runner";

pub fn resembles(text: &str) -> bool {
    text.len() < 20 && strsim::damerau_levenshtein(&text.trim().to_lowercase(), DIRECTIVE) <= 2
}

/// Where the directive is among these leading strings.
pub fn position(directives: &[Directive]) -> Option<u32> {
    directives.iter().find(|it| it.directive == DIRECTIVE).map(|it| it.span.start)
}

#[derive(Default)]
pub struct Directives {
    pub valid: Vec<u32>,
    pub mistakes: Vec<(u32, String)>,
}

impl Directives {
    fn note_misspelt(&mut self, at: u32, text: &str) {
        if resembles(text) {
            self.mistakes.push((at, format!("\"{text}\" is ignored: did you mean \"{DIRECTIVE}\"?")));
        }
    }
}

impl<'a> Visit<'a> for Directives {
    fn visit_directive(&mut self, it: &Directive<'a>) {
        if it.directive == DIRECTIVE {
            self.valid.push(it.span.start);
        } else {
            self.note_misspelt(it.span.start, &it.directive);
        }
    }

    fn visit_expression_statement(&mut self, it: &ExpressionStatement<'a>) {
        let at = it.span.start;
        match &it.expression {
            Expression::StringLiteral(text) if text.value == DIRECTIVE => {
                let problem = format!("\"{DIRECTIVE}\" is ignored: it must be at the top of a file or function");
                self.mistakes.push((at, problem));
            }
            Expression::StringLiteral(text) => self.note_misspelt(at, &text.value),
            Expression::TemplateLiteral(text) if text.single_quasi().is_some_and(|text| resembles(&text)) => {
                self.mistakes.push((at, format!("`{DIRECTIVE}` is ignored: it must be in plain quotes")));
            }
            _ => walk::walk_expression_statement(self, it),
        }
    }
}
