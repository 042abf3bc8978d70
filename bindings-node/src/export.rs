use crate::error::node_error;
use napi_derive::napi;
use std::path::Path;

#[napi(object)]
pub struct ExportedTest {
    pub code: String,
    /// The steps that could not be expressed.
    pub gaps: Vec<String>,
}

#[napi(catch_unwind)]
pub fn export_to_playwright(test: String, out: Option<String>) -> napi::Result<ExportedTest> {
    let spec = kit_replay::export_to_playwright(Path::new(&test), out.as_ref().map(Path::new)).map_err(node_error)?;
    Ok(ExportedTest { code: spec.code, gaps: spec.gaps })
}
