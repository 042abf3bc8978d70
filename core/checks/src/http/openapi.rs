//! Builds OpenAPI documents from the types that the routes read and write, and shows them.

use super::{ApiError, Code};
use aide::scalar::Scalar;
use axum::{
    http::header,
    response::{Html, IntoResponse},
};
use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json};

const COMPONENTS: &str = "#/components/schemas";

pub struct Document {
    requests: SchemaGenerator,
    responses: SchemaGenerator,
    components: Map<String, Value>,
    paths: Value,
}

/// A request may give null for an optional field, but a response leaves the field out.
fn never_null(schema: &mut Schema) {
    if let Some(kind) = schema.get_mut("type")
        && let Some([only, _null]) = kind.as_array().map(Vec::as_slice)
    {
        *kind = only.clone();
    }
    if let Some(Value::Array(options)) = schema.get_mut("anyOf") {
        options.retain(|option| option["type"] != "null");
    }
}

impl Default for Document {
    fn default() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = COMPONENTS.into());
        let responses = settings.clone().with_transform(RecursiveTransform(never_null)).into_generator();
        Self { requests: settings.into_generator(), responses, components: Map::new(), paths: json!({}) }
    }
}

impl Document {
    fn content<T: JsonSchema>(&mut self) -> Value {
        json!({ "application/json": { "schema": self.responses.subschema_for::<T>() } })
    }

    pub fn body<T: JsonSchema>(&mut self, example: Value) -> Value {
        let content = json!({ "schema": self.requests.subschema_for::<T>(), "example": example });
        json!({ "required": true, "content": { "application/json": content } })
    }

    /// Adds a route that answers with a `T`. `operation` holds its summary, parameters and body.
    pub fn route<T: JsonSchema>(&mut self, method: &str, path: &str, mut operation: Value, errors: &[Code]) {
        let responses = &mut operation["responses"];
        responses["200"] = json!({ "description": "Success", "content": self.content::<T>() });
        for code in [Code::Unauthorized, Code::Forbidden, Code::ExecutionFailed].iter().chain(errors) {
            let response = &mut responses[code.status().as_str()];
            let codes: Vec<_> = [&response["description"], &json!(code)]
                .into_iter()
                .filter_map(Value::as_str)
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
        kit_util::schema::rebase(&mut schema, &format!("{COMPONENTS}/{name}"), &|_| true);
        self.components.insert(name, schema);
    }

    pub fn finish(mut self, title: &str, description: &str, server: &str) -> Value {
        let mut schemas = self.components;
        schemas.extend(self.requests.take_definitions(true).into_iter().chain(self.responses.take_definitions(true)));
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

/// Shows the `spec.json` beside it. Scalar is embedded, and the policy keeps it from fetching its remote fonts.
pub fn docs_page(title: &str) -> impl IntoResponse + use<> {
    const POLICY: &str = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'";
    const SETTINGS: &str = "configuration = { url: 'spec.json', withDefaultFonts: false, hideClientButton: true, \
        customCss: 'body { --scalar-font: system-ui, sans-serif; --scalar-font-code: ui-monospace, monospace }' };";
    let page = Scalar::new("spec.json").with_title(title).html();
    (
        [(header::CONTENT_SECURITY_POLICY, POLICY)],
        Html(page.replacen("var apiReference", &format!("{SETTINGS} var apiReference"), 1)),
    )
}
