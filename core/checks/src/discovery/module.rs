//! A file's top level: what it declares, imports and exports.

use super::directives;
use oxc::ast::ast::{
    ArrowFunctionExpression, BindingPattern, Declaration, ExportDefaultDeclarationKind, Expression, Function,
    ImportDeclaration, ImportDeclarationSpecifier, Program, Statement, TSType,
};
use oxc::span::GetSpan;
use std::collections::{HashMap, HashSet};

/// A function that is declared at the top level.
#[derive(Clone)]
pub struct TopFunction<'a> {
    /// Where its statement starts.
    pub start: u32,
    pub is_async: bool,
    pub directive: Option<u32>,
    /// From its annotation, `satisfies` and `as`.
    pub types: Vec<&'a TSType<'a>>,
}

pub struct Import<'a> {
    pub source: &'a str,
    /// None for the whole namespace.
    pub name: Option<&'a str>,
}

/// Stands for the local name of an anonymous default export.
pub const ANONYMOUS: &str = "*default*";

#[derive(Default)]
pub struct Module<'a> {
    pub functions: HashMap<&'a str, TopFunction<'a>>,
    /// Constants such as `wrap(async () => …)`, and where their statements start.
    pub wrapped: HashMap<&'a str, u32>,
    pub constants: HashSet<&'a str>,
    pub aliases: HashMap<&'a str, &'a TSType<'a>>,
    pub imports: HashMap<&'a str, Import<'a>>,
    /// Local and exported names, in order.
    pub exports: Vec<(&'a str, &'a str)>,
    exported_names: HashSet<&'a str>,
    has_star_export: bool,
}

impl<'a> Module<'a> {
    pub fn read(program: &'a Program<'a>) -> Self {
        let mut module = Self::default();
        program.body.iter().for_each(|statement| module.add(statement));
        module.exported_names.extend(module.exports.iter().map(|(_, name)| *name));
        module
    }

    pub fn may_export(&self, name: &str) -> bool {
        self.has_star_export || self.exported_names.contains(name)
    }

    fn add(&mut self, statement: &'a Statement<'a>) {
        let start = statement.span().start;
        match statement {
            Statement::ImportDeclaration(import) => self.import(import),
            Statement::ExportDeclaration(export) => {
                let names = self.declare(&export.declaration, start);
                self.exports.extend(names.into_iter().map(|name| (name, name)));
            }
            Statement::ExportNamedDeclaration(export) if export.export_kind.is_value() => {
                let values = export.specifiers.iter().filter(|it| it.export_kind.is_value());
                self.exports.extend(values.map(|it| (it.local.name().as_str(), it.exported.name().as_str())));
            }
            Statement::ExportFromDeclaration(export) => {
                self.exported_names.extend(export.specifiers.iter().map(|it| it.exported.name().as_str()));
            }
            Statement::ExportAllDeclaration(_) => self.has_star_export = true,
            Statement::ExportDefaultDeclaration(export) => self.export_default(&export.declaration, start),
            _ => drop(statement.as_declaration().map(|declaration| self.declare(declaration, start))),
        }
    }

    fn import(&mut self, import: &'a ImportDeclaration<'a>) {
        for specifier in import.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => Some(it.imported.name().as_str()),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            self.imports.insert(specifier.local().name.as_str(), Import { source: import.source.value.as_str(), name });
        }
    }

    fn export_default(&mut self, exported: &'a ExportDefaultDeclarationKind<'a>, start: u32) {
        let (name, function) = match (exported, exported.as_expression().map(Expression::get_inner_expression)) {
            (ExportDefaultDeclarationKind::FunctionDeclaration(function), _) => {
                (function.name(), TopFunction::of_function(function, start))
            }
            (_, Some(Expression::Identifier(name))) => return self.exports.push((name.name.as_str(), "default")),
            (_, inner) => (
                if let Some(Expression::FunctionExpression(function)) = inner { function.name() } else { None },
                exported.as_expression().and_then(|value| TopFunction::of_expression(value, start)),
            ),
        };
        if let Some(function) = function {
            let name = name.map_or(ANONYMOUS, |name| name.as_str());
            self.functions.insert(name, function);
            self.exports.push((name, "default"));
        }
    }

    /// Gives the names of the values that it declares.
    fn declare(&mut self, declaration: &'a Declaration<'a>, start: u32) -> Vec<&'a str> {
        let mut names = Vec::new();
        match declaration {
            Declaration::FunctionDeclaration(function) => {
                if let Some((name, function)) = function.name().zip(TopFunction::of_function(function, start)) {
                    self.functions.insert(name.as_str(), function);
                    names.push(name.as_str());
                }
            }
            Declaration::VariableDeclaration(variables) if !variables.declare => {
                for variable in &variables.declarations {
                    names.extend(variable.id.get_binding_identifiers().iter().map(|it| it.name.as_str()));
                    let function = variable.init.as_ref().and_then(|value| TopFunction::of_expression(value, start));
                    if let (BindingPattern::BindingIdentifier(id), Some(mut function)) = (&variable.id, function) {
                        function.types.splice(..0, variable.type_annotation.iter().map(|it| &it.type_annotation));
                        self.functions.insert(id.name.as_str(), function);
                    } else if let BindingPattern::BindingIdentifier(id) = &variable.id
                        && variable.init.as_ref().is_some_and(wraps_async_function)
                    {
                        self.wrapped.insert(id.name.as_str(), start);
                    }
                }
                self.constants.extend(&names);
            }
            Declaration::TSTypeAliasDeclaration(alias) => {
                self.aliases.insert(alias.id.name.as_str(), &alias.type_annotation);
            }
            _ => {}
        }
        names
    }
}

/// One with a directive of its own is reported by that.
fn wraps_async_function(value: &Expression) -> bool {
    let Expression::CallExpression(call) = value.get_inner_expression() else { return false };
    let mut arguments = call.arguments.iter().filter_map(|it| TopFunction::of_expression(it.as_expression()?, 0));
    arguments.any(|function| function.is_async && function.directive.is_none())
}

impl<'a> TopFunction<'a> {
    /// None for an overload's signature.
    fn of_function(function: &Function, start: u32) -> Option<Self> {
        let directive = directives::position(&function.body.as_ref()?.directives);
        Some(Self { start, is_async: function.r#async && !function.generator, directive, types: Vec::new() })
    }

    fn of_arrow(arrow: &ArrowFunctionExpression, start: u32) -> Self {
        let directive = arrow.get_function_body().and_then(|body| directives::position(&body.directives));
        Self { start, is_async: arrow.r#async, directive, types: Vec::new() }
    }

    fn of_expression(mut value: &'a Expression<'a>, start: u32) -> Option<Self> {
        let mut types = Vec::new();
        let function = loop {
            let (inner, claimed) = match value {
                Expression::ArrowFunctionExpression(arrow) => break Self::of_arrow(arrow, start),
                Expression::FunctionExpression(function) => break Self::of_function(function, start)?,
                Expression::ParenthesizedExpression(it) => (&it.expression, None),
                Expression::TSAsExpression(it) => (&it.expression, Some(&it.type_annotation)),
                Expression::TSSatisfiesExpression(it) => (&it.expression, Some(&it.type_annotation)),
                Expression::TSTypeAssertion(it) => (&it.expression, Some(&it.type_annotation)),
                _ => return None,
            };
            types.extend(claimed);
            value = inner;
        };
        Some(Self { types, ..function })
    }
}
