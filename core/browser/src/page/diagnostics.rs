use kit_util::text::clip;
use serde::Serialize;
use std::collections::VecDeque;
use ts_rs::TS;

const KEPT_ENTRIES: usize = 50;
const KEPT_CHARS: usize = 4000;

#[derive(Clone, Debug, Serialize, TS)]
pub struct ConsoleLine {
    /// The console method, or `pageerror` for an uncaught exception.
    pub r#type: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct FailedRequest {
    pub method: String,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    pub error: String,
}

/// The latest of what the pages logged and failed to fetch.
#[derive(Default)]
pub struct Diagnostics {
    pub console: VecDeque<ConsoleLine>,
    pub failed_requests: VecDeque<FailedRequest>,
    pub page_errors: VecDeque<String>,
}

impl Diagnostics {
    pub(super) fn log(&mut self, kind: &str, text: &str) {
        keep(&mut self.console, ConsoleLine { r#type: kind.into(), text: clip(text, KEPT_CHARS).into() });
    }

    pub(super) fn log_exception(&mut self, text: &str) {
        self.log("pageerror", text);
        keep(&mut self.page_errors, clip(text, KEPT_CHARS).into());
    }

    pub(super) fn log_request(&mut self, method: &str, url: &str, status: Option<u16>, error: String) {
        let url = clip(url, KEPT_CHARS).into();
        keep(&mut self.failed_requests, FailedRequest { method: method.into(), url, status, error });
    }
}

fn keep<T>(entries: &mut VecDeque<T>, entry: T) {
    if entries.len() == KEPT_ENTRIES {
        entries.pop_front();
    }
    entries.push_back(entry);
}
