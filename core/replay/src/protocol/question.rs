//! A judgement that a test asks of its parent.

use async_trait::async_trait;
use kit_browser::Failure;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use ts_rs::TS;

#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(tag = "type")]
pub enum Question {
    #[serde(rename = "check_request")]
    Check {
        assertion: String,
        #[serde(flatten)]
        request: Request,
    },
    #[serde(rename = "see_request")]
    See {
        question: String,
        #[serde(flatten)]
        request: Request,
    },
    #[serde(rename = "extract_request")]
    Extract {
        schema: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        hint: Option<String>,
        #[serde(flatten)]
        request: Request,
    },
}

/// What every question comes with.
#[derive(Clone, Deserialize, Serialize, TS)]
pub struct Request {
    pub request_id: String,
    pub page_url: String,
    pub snapshot: String,
}

impl Question {
    pub fn request(&self) -> &Request {
        let (Self::Check { request, .. } | Self::See { request, .. } | Self::Extract { request, .. }) = self;
        request
    }
}

/// Of the kind of its question.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Check(Judgement),
    See(String),
    Extract(Value),
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reasoning: String,
    pub actionable_hint: Option<String>,
}

#[derive(PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
}

#[async_trait]
pub trait Answerer: Send + Sync {
    /// There is no time limit. `file` is the test that asks, in a suite.
    async fn answer(&self, question: Question, file: Option<&str>) -> Result<Answer, Failure>;
}
