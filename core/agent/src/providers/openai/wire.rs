//! What Chat Completions and the Responses API have in common.

use crate::{
    model::OutputSchema,
    providers::schemas,
    records::{Attachment, TokenUsage},
};
use kit_util::json::whole_number;
use serde_json::{Value, json};

pub fn bearer(key: Option<&str>) -> Vec<(&'static str, String)> {
    key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
}

pub fn data_url(attachment: &Attachment) -> String {
    format!("data:{};base64,{}", json!(attachment.media_type).as_str().unwrap_or_default(), attachment.data)
}

pub fn file_fields(attachment: &Attachment) -> Value {
    json!({ "filename": attachment.name.as_deref().unwrap_or("document.pdf"), "file_data": data_url(attachment) })
}

/// Strict mode wants every key required, so a schema with optional keys goes without it.
pub fn schema_fields(output: &OutputSchema) -> Value {
    let strict = schemas::closed(&output.schema, true);
    json!({ "name": output.name, "strict": strict.is_some(), "schema": strict.as_ref().unwrap_or(&output.schema) })
}

pub fn with_type(kind: &str, mut fields: Value) -> Value {
    if let Some(fields) = fields.as_object_mut() {
        fields.insert("type".into(), kind.into());
    }
    fields
}

pub fn read_usage(usage: &Value) -> TokenUsage {
    let either = |chat: &str, responses: &str| usage.get(chat).unwrap_or(&usage[responses]);
    let input_details = either("prompt_tokens_details", "input_tokens_details");
    let output_details = either("completion_tokens_details", "output_tokens_details");
    let input = whole_number(either("prompt_tokens", "input_tokens"));
    let output = whole_number(either("completion_tokens", "output_tokens")).unwrap_or(0);
    let total = whole_number(&usage["total_tokens"]).unwrap_or(0);
    // The last three are Mistral's, Moonshot's and DeepSeek's.
    let cache_reads = [
        &input_details["cached_tokens"],
        &usage["num_cached_tokens"],
        &usage["cached_tokens"],
        &usage["prompt_cache_hit_tokens"],
    ];
    TokenUsage {
        prompt_tokens: input.unwrap_or(0),
        // xAI and Gemini count reasoning in the total, but not in the output.
        completion_tokens: input.map_or(output, |input| output.max(total.saturating_sub(input))),
        total_tokens: total,
        cached_tokens: cache_reads.into_iter().filter_map(whole_number).max(),
        cache_write_tokens: whole_number(&input_details["cache_write_tokens"]),
        reasoning_tokens: whole_number(&output_details["reasoning_tokens"]),
    }
}
