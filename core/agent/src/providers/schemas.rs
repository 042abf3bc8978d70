//! The parts of JSON Schema that each vendor takes. Replies are still checked against the whole schema.

use serde_json::{Map, Value, json};

/// Bounds the schema that inlined references can grow into.
const MAX_INLINED: u32 = 200;
const MAX_REFERENCE_DEPTH: u32 = 4;

fn subschemas(schema: &mut Map<String, Value>) -> Vec<&mut Value> {
    let children = schema.iter_mut().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties" | "$defs" | "definitions", Value::Object(named)) => named.values_mut().collect(),
        ("anyOf" | "allOf" | "oneOf" | "prefixItems", Value::Array(options)) => options.iter_mut().collect(),
        ("items" | "additionalProperties", item @ Value::Object(_)) => vec![item],
        _ => Vec::new(),
    });
    children.collect()
}

/// Vendors refuse an array with no `items`, and a tuple in its older form.
pub fn spell_out_arrays(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    if fields.get("items").is_some_and(Value::is_array) {
        let rest = fields.shift_remove("additionalItems").filter(Value::is_object).unwrap_or(json!({}));
        let tuple = fields.insert("items".into(), rest);
        fields.extend(tuple.map(|tuple| ("prefixItems".into(), tuple)));
    }
    if allows(fields, "array") {
        fields.entry("items").or_insert(json!({}));
    }
    subschemas(fields).into_iter().for_each(spell_out_arrays);
}

fn allows(schema: &Map<String, Value>, kind: &str) -> bool {
    schema.get("type").is_some_and(|it| it == kind || it.as_array().is_some_and(|all| all.contains(&kind.into())))
}

/// Drops the keywords that are not kept, and tells the model of them in words.
fn keep_only(schema: &mut Map<String, Value>, is_kept: impl Fn(&str, &Value) -> bool) {
    let mut notes = Vec::new();
    schema.retain(|keyword, value| {
        let is_structural = keyword.starts_with('$') || ["additionalProperties", "definitions"].contains(&&**keyword);
        if !is_kept(keyword, value) && !is_structural {
            notes.push(format!("{keyword}: {value}"));
        }
        is_kept(keyword, value)
    });
    if !notes.is_empty() {
        let own = schema.get("description").and_then(Value::as_str).unwrap_or_default();
        schema.insert("description".into(), format!("{own} ({})", notes.join(", ")).trim_start().into());
    }
}

/// The schema as constrained decoding wants it, with every object closed. None if that would change its meaning.
pub fn closed(schema: &Value, needs_all_required: bool) -> Option<Value> {
    const KEPT: [&str; 13] = [
        "type",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "enum",
        "const",
        "anyOf",
        "description",
        "title",
        "$ref",
        "$defs",
        "definitions",
    ];
    fn close(schema: &mut Value, needs_all_required: bool) -> Option<()> {
        let fields = schema.as_object_mut()?;
        // Nothing may stand beside a reference.
        if fields.contains_key("$ref") {
            fields.retain(|keyword, _| keyword == "$ref");
            return Some(());
        }
        let has = |keyword: &str| fields.contains_key(keyword);
        let is = |kind: &str| allows(fields, kind);
        let is_typed = has("type") || has("anyOf");
        if !is_typed
            || has("oneOf")
            || has("allOf")
            || has("patternProperties")
            || has("prefixItems")
            || has("enum") && fields.get("type").is_some_and(Value::is_array)
            || is("array") && !fields.get("items")?.is_object()
        {
            return None;
        }
        let mut constants =
            fields.get("enum").and_then(Value::as_array).into_iter().flatten().chain(fields.get("const"));
        if has("anyOf") && (has("type") || has("properties")) || constants.any(|it| it.is_object() || it.is_array()) {
            return None;
        }
        if is("object") {
            let properties = fields.get("properties")?.as_object().filter(|it| !it.is_empty())?;
            let required = fields.get("required").and_then(Value::as_array);
            let is_required = |key: &String| required.is_some_and(|keys| keys.iter().any(|it| it == key));
            if needs_all_required && !properties.keys().all(is_required) {
                return None;
            }
            (*fields.entry("additionalProperties").or_insert(false.into()) == false).then_some(())?;
        }
        keep_only(fields, |keyword, _| KEPT.contains(&keyword));
        subschemas(fields).into_iter().try_for_each(|child| close(child, needs_all_required))
    }
    let mut schema = schema.clone();
    close(&mut schema, needs_all_required).map(|()| schema)
}

fn target_of<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    root.pointer(schema["$ref"].as_str()?.trim_start_matches('#'))
}

/// Whether following its references leads in a circle, or on for longer than any real schema.
pub fn is_recursive(root: &Value) -> bool {
    fn exhausts(schema: &Value, root: &Value, depth: u32, budget: &mut u32) -> bool {
        let target = target_of(schema, root);
        *budget = budget.saturating_sub(target.is_some().into());
        let fields = schema.as_object().into_iter().flat_map(Map::values);
        let mut children = target.into_iter().chain(fields).chain(schema.as_array().into_iter().flatten());
        depth > 128 || *budget == 0 || children.any(|child| exhausts(child, root, depth + 1, budget))
    }
    exhausts(root, root, 0, &mut MAX_INLINED.clone())
}

/// What makes a schema's grammar large.
pub struct Choices {
    pub optional_keys: usize,
    pub unions: usize,
}

/// Counts each use of a reference, so `root` must not be recursive.
pub fn choices(schema: &Value, root: &Value) -> Choices {
    let target = target_of(schema, root);
    let properties = schema["properties"].as_object().into_iter().flatten();
    let is_required = |key: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == key));
    let own = Choices {
        optional_keys: properties.clone().filter(|(key, _)| !is_required(key)).count(),
        unions: usize::from(schema["anyOf"].is_array() || schema["type"].is_array()),
    };
    let options = schema["anyOf"].as_array().into_iter().flatten();
    let children = target.into_iter().chain(properties.map(|(_, it)| it)).chain(options).chain(schema.get("items"));
    children.map(|child| choices(child, root)).fold(own, |sum, more| Choices {
        optional_keys: sum.optional_keys + more.optional_keys,
        unions: sum.unions + more.unions,
    })
}

/// The field that carries this schema to Gemini: `older` for its OpenAPI subset, which all models take, unless
/// the schema has an object with no properties, or a shape with no type, which only `newer` takes.
pub fn gemini_field(schema: &Value, older: &'static str, newer: &'static str) -> (&'static str, Value) {
    fn needs_newer(schema: &mut Value) -> bool {
        let is_bare = schema["type"] == "object" && schema["properties"].as_object().is_none_or(Map::is_empty);
        let is_untyped = schema["type"].is_null() && ["items", "properties"].iter().any(|it| schema.get(it).is_some());
        is_bare
            || is_untyped
            || schema.as_object_mut().is_some_and(|fields| subschemas(fields).into_iter().any(needs_newer))
    }
    let mut converted = for_gemini(schema);
    if needs_newer(&mut converted) { (newer, schema.clone()) } else { (older, converted) }
}

/// Gemini's subset of OpenAPI: no references, constants, type lists or `additionalProperties`.
fn for_gemini(root: &Value) -> Value {
    let mut schema = root.clone();
    convert(&mut schema, root, 0, &mut MAX_INLINED.clone());
    schema
}

fn convert(schema: &mut Value, root: &Value, mut depth: u32, budget: &mut u32) {
    const KEPT: [&str; 15] = [
        "type",
        "description",
        "title",
        "nullable",
        "properties",
        "required",
        "items",
        "anyOf",
        "minimum",
        "maximum",
        "minItems",
        "maxItems",
        "minLength",
        "maxLength",
        "pattern",
    ];
    let mut fields = schema.as_object_mut().map(std::mem::take).unwrap_or_default();
    while let Some(Value::String(reference)) = fields.shift_remove("$ref") {
        let target = root.pointer(reference.trim_start_matches('#')).and_then(Value::as_object);
        (depth, *budget) = (depth + 1, budget.saturating_sub(1));
        match target.filter(|_| depth <= MAX_REFERENCE_DEPTH && *budget > 0) {
            Some(target) => fields = target.clone().into_iter().chain(fields).collect(),
            None => drop(fields.insert("type".into(), "object".into())),
        }
    }
    for (from, to) in [("oneOf", "anyOf"), ("const", "enum")] {
        if let Some(value) = fields.shift_remove(from) {
            fields.insert(to.into(), if from == "const" { json!([value]) } else { value });
        }
    }
    if let Some(Value::Array(kinds)) = fields.get("type").cloned() {
        fields.shift_remove("type");
        fields.entry("anyOf").or_insert(kinds.iter().map(|kind| json!({ "type": kind })).collect());
    }
    if let Some(Value::Array(mut options)) = fields.shift_remove("anyOf") {
        if options.extract_if(.., |option| option["type"] == "null").count() > 0 {
            fields.insert("nullable".into(), true.into());
        }
        match &options[..] {
            [Value::Object(only)] => {
                *schema = only.clone().into_iter().chain(fields).collect();
                return convert(schema, root, depth, budget);
            }
            [] => {}
            _ => drop(fields.insert("anyOf".into(), options.into())),
        }
    }
    let is_text_list =
        |value: &Value| value.as_array().is_some_and(|all| all.iter().all(|it| it.is_string() && it != ""));
    if fields.get("enum").is_some_and(is_text_list) {
        fields.entry("type").or_insert("string".into());
    }
    if fields.get("type").is_some_and(|kind| kind == "array") && !fields.get("items").is_some_and(Value::is_object) {
        fields.insert("items".into(), json!({}));
    }
    let known: Vec<_> =
        fields.get("properties").and_then(Value::as_object).into_iter().flat_map(|it| it.keys().cloned()).collect();
    if let Some(Value::Array(required)) = fields.get_mut("required") {
        required.retain(|key| known.iter().any(|it| key == it));
    }
    keep_only(&mut fields, |keyword, value| KEPT.contains(&keyword) || keyword == "enum" && is_text_list(value));
    subschemas(&mut fields).into_iter().for_each(|child| convert(child, root, depth, budget));
    *schema = fields.into();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_are_counted_at_each_use_of_a_reference() {
        let name =
            json!({ "properties": { "first": { "type": ["string", "null"] }, "last": {} }, "required": ["last"] });
        let list = json!({ "items": { "$ref": "#/$defs/name" } });
        let root =
            json!({ "properties": { "owner": { "$ref": "#/$defs/name" }, "guests": list }, "$defs": { "name": name } });
        assert!(matches!(choices(&root, &root), Choices { optional_keys: 4, unions: 2 }));
    }

    #[test]
    fn only_a_schema_that_keeps_its_meaning_is_closed() {
        let optional = json!({ "type": "object", "properties": { "a": { "type": "integer", "minimum": 1 } } });
        assert_eq!(closed(&optional, true), None);
        let a = json!({ "type": "integer", "description": "(minimum: 1)" });
        assert_eq!(
            closed(&optional, false),
            Some(json!({ "type": "object", "properties": { "a": a }, "additionalProperties": false }))
        );
        assert_eq!(closed(&json!({ "type": "object", "additionalProperties": { "type": "string" } }), false), None);
    }

    #[test]
    fn gemini_gets_keywords_rewritten_but_not_property_names() {
        let schema = json!({ "type": "object", "additionalProperties": false, "$defs": { "on": { "const": "on" } },
            "properties": { "const": { "anyOf": [{ "$ref": "#/$defs/on" }, { "type": "null" }] } } });
        let inner = json!({ "enum": ["on"], "type": "string", "nullable": true });
        assert_eq!(for_gemini(&schema), json!({ "type": "object", "properties": { "const": inner } }));
    }

    #[test]
    fn a_recursive_schema_ends() {
        let schema = json!({ "type": "object", "properties": { "left": { "$ref": "#" }, "right": { "$ref": "#" } } });
        assert!(!for_gemini(&schema).to_string().contains("$ref"));
    }
}
