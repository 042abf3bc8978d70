//! Reads the result of `doGenerate`, or the parts of `doStream`.

use super::{
    super::{
        draft::{Draft, DraftCall, extend},
        turns::without_nulls,
    },
    package::Package,
    request::DATA,
};
use crate::{
    model::{Delta, OnDelta, finish},
    records::TokenUsage,
};
use kit_util::json::whole_number;
use serde_json::{Map, Value, json};
use std::collections::HashMap;

type Fields = Map<String, Value>;

pub struct Reading<'a> {
    package: &'a Package,
    /// Objects, in the shape that `doGenerate` gives.
    content: Vec<Value>,
    /// Positions in `content`, by the kind and id of a streamed block.
    blocks: HashMap<(&'static str, String), usize>,
    /// Names by id, of the calls whose input is streamed.
    tool_names: HashMap<String, String>,
    /// What holds `finishReason`, `usage` and `providerMetadata`.
    ending: Value,
}

fn text<'a>(part: &'a Value, field: &str) -> &'a str {
    part[field].as_str().unwrap_or_default()
}

fn is_own_call(part: &Value) -> bool {
    part["type"] == "tool-call" && part["providerExecuted"] != true
}

/// A block's metadata may come with any of its parts, such as an id first and a signature last.
fn merge_metadata(block: &mut Value, more: &Value) {
    for (vendor, fields) in more.as_object().into_iter().flatten() {
        for (key, value) in fields.as_object().into_iter().flatten() {
            block["providerMetadata"][vendor][key] = value.clone();
        }
    }
}

/// A part of the reply, as it goes back in a later prompt. Our own calls leave only their place and metadata.
fn handed_back(part: &Value) -> Option<Value> {
    let (id, name) = (&part["toolCallId"], &part["toolName"]);
    let mut kept = match text(part, "type") {
        "text" if text(part, "text").is_empty() => return None,
        kind @ ("text" | "reasoning") => json!({ "type": kind, "text": text(part, "text") }),
        "tool-call" if is_own_call(part) => json!({ "type": "tool-call" }),
        "tool-call" => {
            let input = text(part, "input").parse().unwrap_or_else(|_| json!({}));
            json!({ "type": "tool-call", "toolCallId": id, "toolName": name, "input": input, "providerExecuted": true })
        }
        "tool-result" if part["preliminary"] != true => {
            let kind = if part["isError"] == true { "error-json" } else { "json" };
            let output = json!({ "type": kind, "value": part["result"] });
            json!({ "type": "tool-result", "toolCallId": id, "toolName": name, "output": output })
        }
        "custom" => json!({ "type": "custom", "kind": part["kind"] }),
        kind @ ("file" | "reasoning-file") if part["data"]["type"] != "url" => {
            json!({ "type": kind, "mediaType": part["mediaType"], "data": part["data"] })
        }
        _ => return None,
    };
    kept["providerOptions"] = part["providerMetadata"].clone();
    Some(without_nulls(kept))
}

impl<'a> Reading<'a> {
    pub fn new(package: &'a Package) -> Self {
        Self { package, content: Vec::new(), blocks: HashMap::new(), tool_names: HashMap::new(), ending: Value::Null }
    }

    pub fn add_whole(&mut self, mut result: Fields) {
        if let Some(Value::Array(content)) = result.remove("content") {
            self.content = content;
        }
        self.ending = result.into();
    }

    pub fn add_stream_part(&mut self, part: Fields, on_delta: OnDelta) {
        let part = Value::from(part);
        let (id, delta) = (text(&part, "id"), text(&part, "delta"));
        match text(&part, "type") {
            "text-start" | "text-delta" | "text-end" => {
                self.add_to_block("text", &part);
                if !delta.is_empty() {
                    on_delta(Delta::Text { text: delta });
                }
            }
            "reasoning-start" | "reasoning-delta" | "reasoning-end" => {
                self.add_to_block("reasoning", &part);
                if !delta.is_empty() {
                    on_delta(Delta::Reasoning { text: delta });
                }
            }
            "tool-input-start" if part["providerExecuted"] != true => {
                self.tool_names.insert(id.into(), text(&part, "toolName").into());
            }
            "tool-input-delta" => {
                if let Some(name) = self.tool_names.get(id) {
                    on_delta(Delta::ToolInput { id, name, text: delta });
                }
            }
            "tool-call" | "tool-result" | "custom" | "file" | "reasoning-file" => self.content.push(part),
            "finish" => self.ending = part,
            _ => {}
        }
    }

    fn add_to_block(&mut self, kind: &'static str, part: &Value) {
        let key = (kind, text(part, "id").to_owned());
        // An id may be used again once its block has ended.
        if text(part, "type").ends_with("-start") || !self.blocks.contains_key(&key) {
            self.blocks.insert(key.clone(), self.content.len());
            self.content.push(json!({ "type": kind, "text": "" }));
        }
        let block = &mut self.content[self.blocks[&key]];
        extend(&mut block["text"], text(part, "delta"));
        merge_metadata(block, &part["providerMetadata"]);
    }

    /// Packages also send `finish` when a connection ends early, but with no reason from the vendor.
    pub fn has_finished(&self) -> bool {
        let reason = &self.ending["finishReason"];
        match reason.as_str().or(reason["unified"].as_str()) {
            None | Some("unknown" | "interrupted") => false,
            Some("other") => reason.is_string() || !reason["raw"].is_null(),
            Some(_) => true,
        }
    }

    pub fn text(&self) -> String {
        self.content.iter().filter(|part| part["type"] == "text").map(|part| text(part, "text")).collect()
    }

    fn finish_reason(&self) -> &'static str {
        let reason = &self.ending["finishReason"];
        match reason.as_str().unwrap_or_else(|| text(reason, "unified")) {
            "stop" => finish::STOP,
            "length" => finish::LENGTH,
            "tool-calls" => finish::TOOL_CALLS,
            "content-filter" => finish::CONTENT_FILTER,
            "error" | "interrupted" => finish::ERROR,
            _ => finish::OTHER,
        }
    }

    fn usage(&self) -> TokenUsage {
        let count = |pointer: &str| self.ending.pointer(pointer).and_then(whole_number);
        if self.package.specification_version != "v2" {
            return TokenUsage {
                prompt_tokens: count("/usage/inputTokens/total").unwrap_or(0),
                completion_tokens: count("/usage/outputTokens/total").unwrap_or(0),
                cached_tokens: count("/usage/inputTokens/cacheRead"),
                cache_write_tokens: count("/usage/inputTokens/cacheWrite"),
                reasoning_tokens: count("/usage/outputTokens/reasoning"),
                ..TokenUsage::default()
            };
        }
        // Version 2 passes on each vendor's way of counting: the cache beside the input, or reasoning beside the output.
        let cached_tokens = count("/usage/cachedInputTokens");
        let cache_write_tokens = count("/providerMetadata/anthropic/cacheCreationInputTokens")
            .or(count("/providerMetadata/bedrock/usage/cacheWriteInputTokens"));
        let is_cache_apart = self.package.is_any_of(&["anthropic", "bedrock"]);
        let cache = [cached_tokens, cache_write_tokens].into_iter().flatten().filter(|_| is_cache_apart);
        let prompt_tokens = cache.fold(count("/usage/inputTokens").unwrap_or(0), u64::saturating_add);
        let after_prompt = count("/usage/totalTokens").unwrap_or(0).saturating_sub(prompt_tokens);
        TokenUsage {
            prompt_tokens,
            completion_tokens: count("/usage/outputTokens").unwrap_or(0).max(after_prompt),
            cached_tokens,
            cache_write_tokens,
            reasoning_tokens: count("/usage/reasoningTokens"),
            ..TokenUsage::default()
        }
    }

    pub fn into_draft(self) -> Draft {
        let calls = self.content.iter().filter(|part| is_own_call(part)).map(|call| {
            DraftCall::new(None, text(call, "toolCallId"), text(call, "toolName"), text(call, "input").into())
        });
        let content: Vec<_> = self.content.iter().filter_map(handed_back).collect();
        let mut draft = Draft::default();
        draft.text = self.ending["structuredOutputText"].as_str().map_or_else(|| self.text(), Into::into);
        draft.calls = calls.collect();
        draft.usage = self.usage();
        draft.finish_reason = Some(self.finish_reason());
        draft.provider_data = json!({ DATA: { "model": self.package.label(), "content": content } });
        draft
    }
}
