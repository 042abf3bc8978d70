//! Follows a `Runner<…>` type to the constant that holds its input schema.

use super::module::{Import, Module, TopFunction};
use kit_util::json;
use oxc::ast::ast::{TSType, TSTypeName, TSTypeReference};

/// Aliases may refer to each other in a circle.
const MAX_ALIAS_HOPS: usize = 16;

const INFERRING_TYPES: [&str; 7] = ["infer", "input", "output", "TypeOf", "Infer", "InferInput", "InferOutput"];

impl<'a> Module<'a> {
    /// Source text that exports the function's schema as `export_name`, if its type names one.
    pub fn schema_export(&self, function: &TopFunction<'a>, export_name: &str) -> Option<String> {
        let input = function.types.iter().find_map(|claimed| self.argument_of(claimed, &["Runner"]))?;
        let TSType::TSTypeQuery(query) = self.resolve(self.argument_of(input, &INFERRING_TYPES).unwrap_or(input))
        else {
            return None;
        };
        let path = query.expr_name.as_ts_type_name()?.to_string();
        let (root, members) = path.split_at(path.find('.').unwrap_or(path.len()));
        // An import is made anew, since the file's own may be for types only.
        match self.imports.get(root) {
            Some(Import { source, name }) => {
                let member = name.map(|name| format!("[{}]", json::to_string(&name))).unwrap_or_default();
                let import = format!("import * as {export_name}_module from {};", json::to_string(source));
                Some(format!("\n{import}\nexport const {export_name} = {export_name}_module{member}{members};"))
            }
            None => self.constants.contains(root).then(|| format!("\nexport const {export_name} = {path};")),
        }
    }

    /// The first type argument, if the type is one of `names`.
    fn argument_of(&self, claimed: &'a TSType<'a>, names: &[&str]) -> Option<&'a TSType<'a>> {
        let TSType::TSTypeReference(reference) = self.resolve(claimed) else { return None };
        let name = match &reference.type_name {
            TSTypeName::QualifiedName(name) => name.right.name.as_str(),
            _ => plain_name(reference).map(|local| self.imports.get(local).and_then(|it| it.name).unwrap_or(local))?,
        };
        reference.type_arguments.as_ref().filter(|_| names.contains(&name))?.params.first()
    }

    fn resolve(&self, claimed: &'a TSType<'a>) -> &'a TSType<'a> {
        let follow = |current: &&'a TSType<'a>| match current {
            TSType::TSParenthesizedType(inner) => Some(&inner.type_annotation),
            TSType::TSTypeReference(reference) if reference.type_arguments.is_none() => {
                self.aliases.get(plain_name(reference)?).copied()
            }
            _ => None,
        };
        std::iter::successors(Some(claimed), follow).take(MAX_ALIAS_HOPS).last().unwrap_or(claimed)
    }
}

fn plain_name<'a>(reference: &TSTypeReference<'a>) -> Option<&'a str> {
    if let TSTypeName::IdentifierReference(name) = &reference.type_name { Some(name.name.as_str()) } else { None }
}
