//! Reads why another server has refused a request.

use kit_util::{json, text};
use reqwest::{Response, StatusCode, header::RETRY_AFTER};
use serde_json::Value;
use std::time::Duration;

/// The code and message of one of our errors, else the start of whatever was said.
pub fn describe_refusal(status: StatusCode, body: &[u8]) -> String {
    let said = text::decode(body);
    let error: Value = json::parse(&said).unwrap_or_default();
    let mut parts = vec![status.as_u16().to_string()];
    parts.extend(["code", "message"].iter().filter_map(|field| error[field].as_str().map(String::from)));
    match &error["data"] {
        Value::Null if parts.len() == 1 && !said.trim().is_empty() => parts.push(said.trim().into()),
        Value::Null => {}
        _ if error["code"] == "BAD_REQUEST" => {}
        data => parts.push(data.to_string()),
    }
    text::clip(&parts.join(": "), 1000).into()
}

pub fn asked_pause(response: &Response) -> Option<Duration> {
    kit_util::http::retry_after(response.headers().get(RETRY_AFTER)?.to_str().ok()?)
}

#[test]
fn a_refusal_is_told_by_its_code_and_message_or_else_its_text() {
    let describe = |body: &str| describe_refusal(StatusCode::BAD_GATEWAY, body.as_bytes());
    assert_eq!(describe(r#"{"code":"BUSY","message":"Wait","data":{"n":1}}"#), r#"502: BUSY: Wait: {"n":1}"#);
    assert_eq!(describe(" <h1>Down</h1>\n"), "502: <h1>Down</h1>");
    assert_eq!(describe(""), "502");
}
