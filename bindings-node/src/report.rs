use crate::json::JsonString;
use kit_report::Report as CaseReport;
use napi_derive::napi;

#[napi(catch_unwind)]
pub fn render_report(report: JsonString<CaseReport>, is_html: bool) -> napi::Result<String> {
    let report = report.read()?;
    Ok(if is_html { report.html() } else { report.junit() })
}
