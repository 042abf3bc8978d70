//! All that is bulky in a result, and the bounds on its size.

use kit_util::text::clip;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use std::iter::once;
use ts_rs::TS;

/// Of all the pictures of one result, in base64.
pub const PICTURE_BYTES: usize = 3 << 20;
/// Of all its other evidence.
const TEXT_BYTES: usize = 1 << 20;
const LONGEST_TEXT: usize = 10_000;
/// What an entry of a list costs beside its text.
const ENTRY_BYTES: usize = 100;

/// What the browser showed when a check failed, healed or was traced.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, TS)]
#[ts(optional_fields, rename = "FailureEvidence")]
pub struct Evidence {
    /// The page at the first failure, with the errors and requests of all blocks.
    #[serde(flatten)]
    pub scene: Scene,
    /// In a test of several blocks. The page of the first that failed is not repeated here.
    pub blocks: Option<Vec<BlockEvidence>>,
    /// For each step that healed or was traced.
    pub steps: Option<Vec<StepEvidence>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Scene {
    /// A JPEG, in base64.
    pub screenshot: Option<String>,
    pub element: Option<Mark>,
    pub page_url: Option<String>,
    pub page_text: Option<String>,
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<String>,
}

/// Where an element is in a picture, in percent of the picture's size.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[ts(rename = "ElementMark")]
pub struct Mark {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[ts(optional_fields, rename = "ElementPicture")]
pub struct Picture {
    /// A JPEG, in base64.
    pub screenshot: Option<String>,
    pub element: Option<Mark>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct BlockEvidence {
    /// From 0.
    pub block: usize,
    pub error: Option<String>,
    #[serde(flatten)]
    pub scene: Scene,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[ts(optional_fields, rename = "TracedStep")]
pub struct StepEvidence {
    /// Its position in `details.steps`.
    pub step: usize,
    /// The element that a heal took, before the step used it.
    pub healed: Option<Picture>,
    /// The page after the step, as a JPEG in base64.
    pub screenshot: Option<String>,
    pub requests: Vec<Request>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "TracedRequest")]
pub struct Request {
    pub method: String,
    /// Without its query.
    pub url: String,
    pub status: Option<u16>,
    /// Why it has no whole answer.
    pub error: Option<String>,
    pub start_ms: u32,
    pub duration_ms: u32,
}

struct Budget(usize);

impl Budget {
    fn spend(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }

    fn admits(&mut self, text: &str) -> bool {
        self.spend(text.len() + ENTRY_BYTES)
    }
}

impl Scene {
    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let page = self.page_url.iter_mut().chain(&mut self.page_text);
        page.chain(&mut self.console_errors).chain(&mut self.failed_requests)
    }

    fn fit(&mut self, budget: &mut Budget) {
        self.page_url.take_if(|text| !budget.admits(text));
        self.page_text.take_if(|text| !budget.admits(text));
        self.failed_requests.retain(|line| budget.admits(line));
        self.console_errors.retain(|line| budget.admits(line));
    }
}

impl Evidence {
    /// Every text that comes from a page.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let blocks = self.blocks.iter_mut().flatten().flat_map(|it| it.error.iter_mut().chain(it.scene.texts()));
        let requests = self.steps.iter_mut().flatten().flat_map(|step| &mut step.requests);
        let requests = requests.flat_map(|it| [&mut it.method, &mut it.url].into_iter().chain(&mut it.error));
        self.scene.texts().chain(blocks).chain(requests)
    }

    /// Those that explain most come first: failures, heals, then the trace from its end.
    pub fn pictures(&mut self) -> impl Iterator<Item = &mut Option<String>> {
        let blocks = self.blocks.iter_mut().flatten().map(|block| &mut block.scene.screenshot);
        let steps = self.steps.iter_mut().flatten().map(|step| (&mut step.healed, &mut step.screenshot));
        let (heals, trace): (Vec<_>, Vec<_>) = steps.unzip();
        let heals = heals.into_iter().flatten().map(|picture| &mut picture.screenshot);
        once(&mut self.scene.screenshot).chain(blocks).chain(heals).chain(trace.into_iter().rev())
    }

    /// Drops what is over the bounds. A text that is cut ends in an ellipsis.
    pub fn bound(&mut self) {
        self.texts().for_each(|text| *text = clip(text, LONGEST_TEXT).into_owned());
        let mut budget = Budget(TEXT_BYTES);
        self.scene.fit(&mut budget);
        if let Some(blocks) = &mut self.blocks {
            blocks.retain(|block| budget.admits(block.error.as_deref().unwrap_or_default()));
            blocks.iter_mut().for_each(|block| block.scene.fit(&mut budget));
        }
        if let Some(steps) = &mut self.steps {
            steps.reverse();
            steps.retain_mut(|step| {
                let size = |it: &Request| it.method.len() + it.url.len() + it.error.as_ref().map_or(0, String::len);
                let fits = budget.spend(ENTRY_BYTES);
                step.requests.retain(|request| budget.spend(size(request) + ENTRY_BYTES));
                fits
            });
            steps.reverse();
        }
        let mut budget = Budget(PICTURE_BYTES);
        for picture in self.pictures() {
            picture.take_if(|image| !budget.spend(image.len()));
        }
    }

    /// The errors and failed requests alone.
    pub fn into_lines(self) -> Self {
        let Scene { console_errors, failed_requests, .. } = self.scene;
        Self { scene: Scene { console_errors, failed_requests, ..Scene::default() }, ..Self::default() }
    }
}
