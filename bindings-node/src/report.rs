use crate::argument;
use kit_report::Report;
use napi_derive::napi;

/// Takes a `title` and `cases`.
#[napi(catch_unwind)]
pub fn render_report(report: String, is_html: bool) -> napi::Result<String> {
    let report: Report = argument(&report)?;
    Ok(if is_html { report.html() } else { report.junit() })
}
