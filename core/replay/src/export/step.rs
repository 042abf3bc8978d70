//! One step as statements. The error says why Playwright cannot take it.

use super::{
    js,
    locators::{Finder, Matches},
    texts::{Texts, form_of},
};
use crate::{secrets::Language, verdict::StepEvidence};
use indexmap::IndexSet;
use kit_testfile::beside;
use serde_json::{Value, json};
use std::{env, path::Path};

/// Parts of the classes of editors that ignore Playwright's `fill`.
const EDITORS: [&str; 5] = ["monaco", "CodeMirror", "cm-content", "DraftEditor", "edit-context"];
/// So that a page sees the pointer on its way.
const DRAG_MOVES: &str = "10";

type Written = Result<String, String>;

pub struct Step<'a> {
    pub op: &'a str,
    pub args: &'a Value,
    pub evidence: &'a StepEvidence,
    /// Where it is not the file's usual one.
    pub timeout_ms: Option<u64>,
    pub is_condition: bool,
    /// Whether it must send what it sent in the recording.
    pub checks_writes: bool,
    /// The patterns of the mocks so far.
    pub mocks: &'a [String],
    pub follows_tab: bool,
    pub texts: Texts<'a>,
    /// The variables of its window.
    pub page: &'a str,
    pub downloads: &'a str,
    pub file: &'a Path,
}

impl Step<'_> {
    /// A step of input, with what it must send and the tab that it leads to.
    fn input(&self) -> Written {
        let Self { texts, page, .. } = *self;
        let call = self.input_call().ok_or(format!("Playwright has no counterpart of `{}`", self.op))??;
        let list_writes = |late| {
            let effects = self.evidence.effects.iter().flatten().filter(|_| self.checks_writes);
            let writes = effects.filter(|it| it.is_own_write() && it.status.is_good() && it.late == late);
            let writes = writes.filter(|it| !self.mocks.iter().any(|pattern| may_match(pattern, &it.request)));
            // `//*` stands for another host.
            let requests: IndexSet<_> = writes.map(|it| it.request.replacen(" //*", " ", 1)).collect();
            if requests.is_empty() { String::new() } else { texts.json(&requests.into_iter().collect()) }
        };
        let (requests, open) = (list_writes(false), list_writes(true));
        let watch =
            if open.is_empty() { open } else { format!("{}.watch({page}, {open});\n", texts.needs.name("writes")) };
        let within = |helper| texts.needs.call(helper, &[page, &js::thunk(&call), &requests]);
        let step = if self.follows_tab {
            format!("{page} = await {};", within("tabAfter"))
        } else if requests.is_empty() {
            format!("await {call};")
        } else {
            format!("await {};", within("sending"))
        };
        Ok(watch + &step)
    }

    /// What must hold before an absence proves anything.
    pub fn surroundings(&self) -> Option<String> {
        let texts = Some(&self.evidence.surroundings).filter(|texts| !texts.is_empty())?;
        Some(format!(
            "await {};",
            self.texts.needs.call("expectPageWith", &[self.page, &self.texts.json(&json!(texts))])
        ))
    }

    /// For a step that holds a secret.
    pub fn origin_check(&self, allowed: &str) -> Written {
        let Self { args, texts, page, .. } = *self;
        let receiver = match self.op {
            "type" | "press" if args["locator"].is_null() => "null".into(),
            "fill" if self.is_on_editor() => format!("{}.first()", self.target(Matches::All)?),
            "fill" | "type" | "press" | "select" => self.target(Matches::WithoutTwins)?,
            "request" | "navigate" => texts.of(&args["url"], Language::Address).unwrap_or_default(),
            _ => format!("{page}.url()"),
        };
        Ok(texts.needs.call("expectOrigin", &[page, &receiver, &texts.text(allowed, Language::Text)]))
    }

    fn input_call(&self) -> Option<Written> {
        let Self { args, texts, .. } = *self;
        let text = |key| texts.of(&args[key], Language::Text).unwrap_or_default();
        let given = |key| texts.given(&args[key]);
        let tag = self.evidence.identity.as_ref().map(|it| it.tag.as_str());
        Some(match self.op {
            "click" if tag == Some("option") => self.helper("chooseOption", Matches::All, ""),
            "click" => {
                let is_double = args["click_count"] == 2;
                let options = [
                    ("button", given("button")),
                    ("clickCount", given("click_count").filter(|_| !is_double)),
                    ("modifiers", given("modifiers")),
                    ("position", given("position")),
                ];
                self.act(if is_double { "dblclick" } else { "click" }, "", &options)
            }
            "hover" => self.act("hover", "", &[("position", given("position"))]),
            "fill" if self.is_on_editor() => self.helper("fillEditor", Matches::All, &text("value")),
            "fill" => self.act("fill", &text("value"), &[]),
            "type" if args["locator"].is_null() => Ok(format!("{}.keyboard.type({})", self.page, text("text"))),
            "type" => self.act("pressSequentially", &text("text"), &[]),
            "press" if args["locator"].is_null() => Ok(format!("{}.keyboard.press({})", self.page, self.key())),
            "press" => self.act("press", &self.key(), &[]),
            "select" => self.act("selectOption", &self.choices(), &[]),
            "check_box" => self.act(if args["checked"] == true { "check" } else { "uncheck" }, "", &[]),
            "drag" => self.drag(),
            "upload" => self.helper("upload", Matches::All, &self.files()),
            _ => return None,
        })
    }

    pub fn statements(&self) -> Written {
        let Self { texts, page, .. } = *self;
        let call = match self.op {
            "wait_until" => self.wait()?,
            "expect" => return self.expect(),
            "navigate" => return Ok(self.navigate()),
            "tab" => return Ok(self.tab()),
            "scroll" => return self.scroll(),
            "store" => return self.store(),
            "request" => return Ok(self.request()),
            "mock" => self.mock(),
            "screenshot" => self.screenshot()?,
            "evaluate" => {
                let value = texts.needs.call("checkScript", &[page, &self.script()]);
                if self.evidence.gave_true {
                    return Ok(format!("expect(await {value}).not.toBe(false);"));
                }
                value
            }
            "snapshot" | "url" | "page_errors" => {
                return Ok(js::comment(&format!("A `{}` step only printed what it saw.", self.op)));
            }
            "check" | "see" | "extract" => return Err("it asks a person or a model".into()),
            _ => return self.input(),
        };
        Ok(format!("await {call};"))
    }

    fn finder(&self) -> Finder<'_> {
        let is_absence = matches!(self.args["kind"].as_str(), Some("hidden" | "detached")) || self.args["count"] == 0;
        let role = self.evidence.identity.as_ref().map(|it| it.role.as_str()).filter(|role| !role.is_empty());
        let patience_ms = if is_absence { Some(1) } else { self.timeout_ms.filter(|_| self.is_condition) };
        Finder { texts: self.texts, page: self.page, patience_ms, role }
    }

    fn target(&self, matches: Matches) -> Written {
        self.finder().find(&self.args["scope"], &self.args["locator"], matches)
    }

    fn options(&self, own: &[(&str, Option<String>)]) -> String {
        js::options(own.iter().cloned().chain([("timeout", self.timeout_ms.map(|ms| ms.to_string()))]))
    }

    fn act(&self, method: &str, argument: &str, options: &[(&str, Option<String>)]) -> Written {
        let target = self.target(Matches::WithoutTwins)?;
        Ok(format!("{target}.{method}({})", js::arguments(&[argument, &self.options(options)])))
    }

    fn helper(&self, name: &'static str, matches: Matches, argument: &str) -> Written {
        Ok(self.texts.needs.call(name, &[&self.target(matches)?, argument]))
    }

    fn assertion(&self, subject: &str, matcher: &str, argument: &str, options: &[(&str, Option<String>)]) -> String {
        format!("expect({subject}).{matcher}({})", js::arguments(&[argument, &self.options(options)]))
    }

    fn script(&self) -> String {
        self.texts.of(&self.args["js"], Language::Script).unwrap_or_default()
    }

    fn is_on_editor(&self) -> bool {
        let recorded = self.evidence.identity.iter().flat_map(|it| it.classes.iter().chain(&it.within));
        let selector = self.args["locator"]["value"].as_str().filter(|_| self.args["locator"]["by"] == "css");
        let is_plain_input = self.evidence.identity.as_ref().is_some_and(|it| it.tag == "input");
        let mut marks = recorded.map(String::as_str).chain(selector);
        !is_plain_input && marks.any(|mark| EDITORS.iter().any(|editor| mark.contains(editor)))
    }

    fn key(&self) -> String {
        let names = self.args["key"].as_str().unwrap_or_default().split('+').map(|name| match name {
            "Ctrl" => "Control",
            "Cmd" => "Meta",
            "Esc" => "Escape",
            "\t" => "Tab",
            other => other,
        });
        self.texts.text(&names.collect::<Vec<_>>().join("+"), Language::Text)
    }

    /// Playwright takes a list of strings or a list of objects.
    fn choices(&self) -> String {
        let mut value = self.args["value"].clone();
        if let Some(choices) = value.as_array_mut().filter(|all| all.iter().any(Value::is_object)) {
            choices.iter_mut().filter(|it| it.is_string()).for_each(|it| *it = json!({ "value": it.take() }));
        }
        self.texts.json(&value)
    }

    /// As paths from the working directory, which is where Playwright looks.
    fn files(&self) -> String {
        let written = &self.args["files"];
        let files = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
        let path = |file: &str| {
            let near = beside(self.file, file);
            let near = env::current_dir().ok().and_then(|here| near.strip_prefix(here).ok()).unwrap_or(&near);
            let is_near = !Path::new(file).exists() && near.exists();
            self.texts.text(&if is_near { near.to_string_lossy() } else { file.into() }, Language::Path)
        };
        format!("[{}]", files.iter().filter_map(Value::as_str).map(path).collect::<Vec<_>>().join(", "))
    }

    fn drag(&self) -> Written {
        let Self { args, texts, .. } = *self;
        let scope = if args["to_scope"].is_null() { &args["scope"] } else { &args["to_scope"] };
        let role = self.evidence.to.as_ref().map(|it| it.role.as_str());
        let to = Finder { role, ..self.finder() }.find(scope, &args["to"], Matches::WithoutTwins)?;
        let options = [
            ("sourcePosition", texts.given(&args["position"])),
            ("targetPosition", texts.given(&args["to_position"])),
            ("steps", Some(DRAG_MOVES.into())),
        ];
        self.act("dragTo", &to, &options)
    }

    pub fn wait(&self) -> Written {
        let Self { args, texts, page, .. } = *self;
        let of_element = |matches, matcher| Ok(self.assertion(&self.target(matches)?, matcher, "", &[]));
        let absence = |matches| Ok(self.assertion(&self.target(matches)?, "toHaveCount", "0", &[]));
        match args["kind"].as_str().unwrap_or_default() {
            "visible" => of_element(Matches::WithoutTwins, "toBeVisible"),
            // `toBeHidden` gives up at once while two matches are still shown.
            "hidden" => absence(Matches::Shown),
            "attached" => of_element(Matches::All, "toBeAttached"),
            "detached" => absence(Matches::All),
            "url" => Ok(self.assertion(page, "toHaveURL", &texts.url_pattern(&args["url"]), &[])),
            "networkidle" => Ok(texts.needs.call("networkIdle", &[page, &self.options(&[])])),
            _ => {
                let probe =
                    format!("() => {}.catch(() => false)", texts.needs.call("runScript", &[page, &self.script()]));
                Ok(format!("expect.poll({}).toBeTruthy()", js::arguments(&[&probe, &self.options(&[])])))
            }
        }
    }

    fn expect(&self) -> Written {
        let Self { args, texts, page, .. } = *self;
        if !args["image"].is_null() {
            return Err("Playwright keeps pictures of its own; use `toHaveScreenshot`".into());
        }
        let mut calls = Vec::new();
        let mut claim = |matches, matcher, argument: &str, options: &[(&str, Option<String>)]| {
            self.target(matches).map(|target| calls.push(self.assertion(&target, matcher, argument, options)))
        };
        if let Some(text) = texts.prose_pattern(&args["text"]) {
            let matcher = if form_of(&args["text"]).0 == "equals" { "toHaveText" } else { "toContainText" };
            claim(Matches::Shown, matcher, &text, &[("useInnerText", Some("true".into()))])?;
        }
        if let Some(value) = texts.value_pattern(&args["value"]) {
            claim(Matches::All, "toHaveValue", &value, &[])?;
        }
        if let Some(is_checked) = args["checked"].as_bool() {
            claim(Matches::All, if is_checked { "toBeChecked" } else { "not.toBeChecked" }, "", &[])?;
        }
        if let Some(is_enabled) = args["enabled"].as_bool() {
            claim(Matches::Shown, if is_enabled { "toBeEnabled" } else { "toBeDisabled" }, "", &[])?;
        }
        if let Some(name) = texts.given(&args["attribute"]["name"]) {
            let value = texts.value_pattern(&args["attribute"]["value"]).unwrap_or_default();
            claim(Matches::All, "toHaveAttribute", &js::arguments(&[&name, &value]), &[])?;
        }
        if let Some(count) = texts.given(&args["count"]) {
            claim(Matches::Shown, "toHaveCount", &count, &[])?;
        }
        calls.extend(texts.prose_pattern(&args["title"]).map(|title| self.assertion(page, "toHaveTitle", &title, &[])));
        if args["download"].is_object() {
            let (name, contains) = (&args["download"]["name"], &args["download"]["contains"]);
            let wanted = self.options(&[("name", texts.value_pattern(name)), ("contains", texts.given(contains))]);
            calls.push(format!("{}.expect({wanted})", self.downloads));
        }
        Ok(calls.iter().map(|call| format!("await {call};")).collect::<Vec<_>>().join("\n"))
    }

    fn navigate(&self) -> String {
        let Self { args, texts, page, .. } = *self;
        let status = texts.given(&args["status"]).unwrap_or_default();
        let (helper, argument) = match args["history"].as_str() {
            None => ("visit", texts.of(&args["url"], Language::Address).unwrap_or_default()),
            Some("back") => ("moveInHistory", js::string("goBack")),
            Some("forward") => ("moveInHistory", js::string("goForward")),
            Some(_) => return texts.needs.call("expectStatus", &[&format!("await {page}.reload()"), &status]) + ";",
        };
        format!("await {};", texts.needs.call(helper, &[page, &argument, &status]))
    }

    fn tab(&self) -> String {
        let Self { args, texts, page, .. } = *self;
        let which = texts.given(&args["index"]).or((!args["url"].is_null()).then(|| texts.url_pattern(&args["url"])));
        let tab = which.map(|it| format!("await {}", texts.needs.call("findTab", &[page, &it]))).unwrap_or_default();
        match args["close"] == true {
            true => format!("{page} = await {};", texts.needs.call("closeTab", &[page, &tab])),
            false => format!("{page} = {tab};"),
        }
    }

    fn scroll(&self) -> Written {
        let Self { args, texts, page, .. } = *self;
        let over = if args["locator"].is_null() { "null".into() } else { self.target(Matches::WithoutTwins)? };
        let (x, y) = match &args["by"] {
            Value::Null => (None, Some(1.0)),
            by => (by["x"].as_f64(), by.as_f64().or(by["y"].as_f64())),
        };
        let by = format!("{}, {}", x.unwrap_or(0.0), y.unwrap_or(0.0));
        if args["until"].is_null() {
            return Ok(format!(
                "await {};\nawait {page}.mouse.wheel({by});",
                texts.needs.call("pointAt", &[page, &over])
            ));
        }
        let until = Finder { role: None, ..self.finder() }.find(&args["scope"], &args["until"], Matches::Shown)?;
        Ok(format!("await {};", texts.needs.call("scrollUntil", &[page, &over, &until, &by])))
    }

    fn keep(&self, name: &Value, value: &str) -> String {
        format!("{}.set({}, {value});", self.texts.needs.name("stored"), self.texts.json(name))
    }

    fn store(&self) -> Written {
        let value = match self.args["js"].is_null() {
            true => self.helper("textOf", Matches::All, "")?,
            false => self.texts.needs.call("runScript", &[self.page, &self.script()]),
        };
        Ok(self.keep(&self.args["name"], &format!("await {value}")))
    }

    fn request(&self) -> String {
        let Self { args, texts, page, .. } = *self;
        let mut headers = args["headers"].as_object().cloned().unwrap_or_default();
        let is_json = args["body"].as_str().map_or(args["body"].is_object() || args["body"].is_array(), is_json);
        if is_json && !headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
            headers.insert("content-type".into(), "application/json".into());
        }
        let options = js::options([
            ("method", args["method"].as_str().map(|method| js::string(&method.to_uppercase()))),
            ("headers", (!headers.is_empty()).then(|| texts.json(&headers.into()))),
            ("body", texts.body(&args["body"])),
            ("status", texts.given(&args["status"])),
        ]);
        let url = texts.of(&args["url"], Language::Address).unwrap_or_default();
        let reply = format!("await {}", texts.needs.call("sendRequest", &[page, &url, &options]));
        match texts.given(&args["pick"]) {
            Some(path) => self.keep(&args["store"], &texts.needs.call("pickFrom", &[&reply, &path])),
            None if args["store"].is_null() => reply + ";",
            None => self.keep(&args["store"], &reply),
        }
    }

    fn mock(&self) -> String {
        let Self { args, texts, page, .. } = *self;
        let implied = match args["body"].as_str().map(str::trim_start) {
            None if !args["body"].is_null() => "application/json",
            Some(text) if is_json(text) || serde_json::from_str::<Value>(text).is_ok() => "application/json",
            Some(text) if text.starts_with('<') => "text/html; charset=utf-8",
            _ => "text/plain; charset=utf-8",
        };
        let reply = js::options([
            ("status", texts.given(&args["status"])),
            ("contentType", texts.given(&args["content_type"]).or(Some(js::string(implied)))),
            ("body", texts.body(&args["body"])),
        ]);
        let mut answer = if args["abort"] == true { "route.abort()".into() } else { format!("route.fulfill({reply})") };
        if let Some(method) = args["method"].as_str().map(|method| js::string(&method.to_uppercase())) {
            answer = format!("route.request().method() === {method} ? {answer} : route.fallback()");
        }
        format!("{page}.context().route(\n  {},\n  (route) => {answer},\n)", texts.url_pattern(&args["url"]))
    }

    fn screenshot(&self) -> Written {
        let Self { args, texts, page, .. } = *self;
        let is_of_page = args["locator"].is_null();
        let options = self.options(&[
            ("path", texts.of(&args["path"], Language::Path)),
            ("quality", texts.given(&args["quality"])),
            ("fullPage", texts.given(&args["full_page"]).filter(|_| is_of_page)),
            ("clip", texts.given(&args["clip"]).filter(|_| is_of_page)),
        ]);
        let subject = if is_of_page { page.into() } else { self.target(Matches::WithoutTwins)? };
        Ok(format!("{subject}.screenshot({options})"))
    }
}

/// Whether a body is a JSON object or list, once its placeholders have values.
fn is_json(body: &str) -> bool {
    let filled = kit_testfile::placeholder::replace(body, |_, _| Some("1".into()));
    serde_json::from_str::<Value>(&filled).is_ok_and(|it| it.is_object() || it.is_array())
}

/// Whether a mock that was added after the recording may now answer a request, which is known only by its path.
fn may_match(pattern: &str, request: &str) -> bool {
    let path = pattern.split_once("://").map_or(pattern, |(_, rest)| rest.split_once('/').map_or("", |it| it.1));
    let words: Vec<_> = path.split(|c: char| !c.is_alphabetic()).filter(|it| it.len() > 1 && *it != "api").collect();
    words.is_empty() || words.iter().any(|word| request.contains(word))
}
