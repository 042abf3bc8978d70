//! Builds OpenAPI documents from the types that the routes read and write, and shows them.

use super::{ApiError, Code};
use aide::scalar::Scalar;
use axum::{
    http::header,
    response::{Html, IntoResponse},
};
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

const COMPONENTS: &str = "#/components/schemas";

pub struct Document {
    generator: SchemaGenerator,
    paths: Value,
}

impl Default for Document {
    fn default() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = COMPONENTS.into());
        Self { generator: settings.into_generator(), paths: json!({}) }
    }
}

impl Document {
    fn content<T: JsonSchema>(&mut self) -> Value {
        json!({ "application/json": { "schema": self.generator.subschema_for::<T>() } })
    }

    pub fn body<T: JsonSchema>(&mut self) -> Value {
        json!({ "required": true, "content": self.content::<T>() })
    }

    /// Adds a route that answers with a `T`. `operation` holds its summary, parameters and body.
    pub fn route<T: JsonSchema>(&mut self, method: &str, path: &str, mut operation: Value, errors: &[Code]) {
        let responses = &mut operation["responses"];
        responses["200"] = json!({ "description": "Success", "content": self.content::<T>() });
        for code in [Code::Unauthorized, Code::Forbidden, Code::ExecutionFailed].iter().chain(errors) {
            let response = &mut responses[code.status().as_str()];
            let codes: Vec<_> = [&response["description"], &json!(code)]
                .into_iter()
                .flat_map(Value::as_str)
                .map(String::from)
                .collect();
            *response = json!({ "description": codes.join(", "), "content": self.content::<ApiError>() });
        }
        self.paths[path][method] = operation;
    }

    /// Adds a standalone JSON Schema, whose references to its own parts must move with it.
    pub fn component(&mut self, name: &str, mut schema: Value) {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
        schema.as_object_mut().map(|fields| fields.remove("$schema"));
        rebase(&mut schema, &format!("{COMPONENTS}/{name}"));
        self.generator.definitions_mut().entry(name).or_insert(schema);
    }

    pub fn finish(mut self, title: &str, description: &str, server: &str) -> Value {
        let schemas: Map<_, _> = self.generator.take_definitions(true);
        json!({
            "openapi": "3.1.0",
            "info": { "title": title, "description": description, "version": env!("CARGO_PKG_VERSION") },
            "servers": [{ "url": server }],
            "security": [{}, { "token": [] }],
            "paths": self.paths,
            "components": { "schemas": schemas, "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
        })
    }
}

fn rebase(schema: &mut Value, base: &str) {
    if let Some(Value::String(target)) = schema.get_mut("$ref")
        && target.starts_with('#')
    {
        target.replace_range(..1, base);
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(|field| rebase(field, base)),
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, base)),
        _ => {}
    }
}

/// Shows the `spec.json` beside it. Scalar is embedded, and the policy keeps it from fetching its remote fonts.
pub fn docs_page(title: &str) -> impl IntoResponse + use<> {
    const POLICY: &str = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'";
    let page = Scalar::new("spec.json").with_title(title).html();
    ([(header::CONTENT_SECURITY_POLICY, POLICY)], Html(page.replacen("theme:", "withDefaultFonts: false, theme:", 1)))
}
