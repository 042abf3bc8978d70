//! A whole test file as a `@playwright/test` file.

use super::{
    actions::{Actions, DEFAULT_TIMEOUT_MS, Findings, Source, refuse_inline_secrets, variable},
    blocks::Blocks,
    js,
    needs::Needs,
};
use crate::{
    library::Library,
    options::page_address,
    primitives::Reading,
    secrets::{Language, Placeholders, Secrets},
    verdict::Casebook,
};
use kit_browser::{Emulation, origin_of, take_credentials};
use kit_testfile::{BlockType, DRAFT, Flaw, TestFile};
use std::{collections::BTreeSet, mem, path::Path};
use url::Url;

/// A test's own limit only ends one that hangs. Each step has its limit too.
const TEST_TIMEOUT_MS: u64 = 120_000;
const STEP_ALLOWANCE_MS: u64 = 1000;
const TYPES: [&str; 5] = ["Download", "FrameLocator", "Locator", "Page", "Response"];

pub struct Spec {
    pub code: String,
    /// The steps that fail in it, since they could not be expressed.
    pub gaps: Vec<String>,
}

fn start_of(file: &TestFile) -> Result<Url, Flaw> {
    if let Some((why, line)) = file.header.get(DRAFT) {
        return Err(Flaw::at(*line, format!("this is a draft, since {why}. Mend it and remove this line")));
    } else if file.blocks.iter().all(|block| block.entries.is_empty() && block.kind == BlockType::Frontend) {
        return Err(Flaw::at(1, "the test has no steps, so it could never fail"));
    }
    for (key, (text, line)) in Emulation::KEYS.iter().filter_map(|key| Some((key, file.header.get(*key)?))) {
        Emulation::default().set(key, text).map_err(|wanted| Flaw::at(*line, format!("`{key}` must be {wanted}")))?;
    }
    let (url, line) = file.header.get("base_url").ok_or(Flaw::at(1, "the header has no `base_url`"))?;
    page_address(url).map_err(|why| Flaw::at(*line, format!("`base_url` {why}")))
}

fn most_common(numbers: &[u64]) -> Option<u64> {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(u64::eq).max_by_key(|run| run.len()).map(|run| run[0])
}

pub fn write(path: &Path) -> Result<Spec, String> {
    let mut file = TestFile::read(path)?;
    refuse_inline_secrets(&file, path)?;
    let start = start_of(&file).map_err(|flaw| flaw.in_file(path))?;
    let origin = start.scheme().starts_with("http").then(|| origin_of(&start));
    let casebook = &Casebook::read(mem::take(&mut file.evidence)).map_err(|flaw| flaw.in_file(path))?;
    let (placeholders, library) = (&Placeholders::new(start, Secrets::default()), &Library::of(path));
    let source = Source { path, reading: Reading { placeholders, profile: None, casebook, rebase: None, library } };
    let open = |(name, line): &(String, usize)| {
        library.open(name, placeholders, None).map_err(|why| Flaw::at(*line, format!("`session`: {why}")).in_file(path))
    };
    let sign_in = file.session().map(open).transpose()?;
    let status = file.header.get("status").and_then(|(text, _)| text.parse().ok());
    let write_body = |actions: &mut Actions| {
        Blocks { actions, source, sign_in: sign_in.as_deref(), status, opened: BTreeSet::new() }.write(&file.blocks)
    };

    // How a step is written depends on the steps after it, so a first pass only looks.
    let (unused, needs) = (Needs::default(), Needs::default());
    let actions_after = |needs, found: &Findings| Actions {
        needs,
        origin: origin.as_deref(),
        has_tab_steps: found.has_tabs,
        loads_pages: found.loads_pages,
        usual_timeout_ms: most_common(&found.timeouts_ms).unwrap_or(DEFAULT_TIMEOUT_MS).max(STEP_ALLOWANCE_MS),
        window: 1,
        pending: BTreeSet::new(),
        found: Findings::default(),
    };
    let mut first = actions_after(&unused, &Findings::default());
    write_body(&mut first)?;
    let mut actions = actions_after(&needs, &first.found);
    let body = write_body(&mut actions)?;
    Ok(Spec { code: assemble(&file, &actions, source, body), gaps: actions.found.gaps })
}

fn assemble(file: &TestFile, actions: &Actions, source: Source, body: Vec<String>) -> String {
    let (needs, usual_ms) = (actions.needs, actions.usual_timeout_ms);
    let others: BTreeSet<_> = file.blocks.iter().map(|block| block.window).filter(|window| *window != 1).collect();
    let settings = js::braces(&settings(file, actions, source));
    let closing = others.iter().map(|window| format!("await {}.context().close();", variable("page", *window)));
    let awaiting = needs.has("writes").then(|| "await writes.expectAccepted();".to_owned());
    let body = js::braces(&[opening(actions, &others), body, awaiting.into_iter().chain(closing).collect()].concat());
    let helpers = needs.helpers();

    let is_named = |name: &&&str| helpers.split(|c: char| !c.is_alphanumeric()).any(|word| word == **name);
    let types: String = TYPES.iter().filter(is_named).map(|name| format!(", type {name}")).collect();
    let mut lines = vec![format!("import {{ expect as baseExpect, test{types} }} from \"@playwright/test\";\n")];
    if let Some(origin) = actions.origin.filter(|_| needs.has("origin")) {
        lines.push(format!("const origin = new URL(process.env.ST4CK_BASE_URL || {}).origin;", js::string(origin)));
    }
    lines.push(format!("const expect = baseExpect.configure({{ timeout: {usual_ms} }});\n\ntest.use({settings});\n"));
    lines.extend(file.header.get("instruction").map(|(text, _)| js::comment(text)));
    let fixtures = if others.is_empty() { "page" } else { "page, browser" };
    lines.push(format!("test({}, async ({{ {fixtures} }}) => {body});", js::string(&file.name(source.path))));
    lines.push(helpers);
    lines.join("\n")
}

/// What the test's body starts with.
fn opening(actions: &Actions, other_windows: &BTreeSet<u32>) -> Vec<String> {
    let Actions { needs, found, .. } = actions;
    let follows_tabs = found.has_tabs || found.loads_pages;
    let longest_ms = found.timeouts_ms.iter().copied().max().unwrap_or_default();
    let limit_ms = TEST_TIMEOUT_MS + longest_ms + STEP_ALLOWANCE_MS * found.timeouts_ms.len() as u64;
    let mut lines = vec![format!("test.setTimeout({limit_ms});")];
    if needs.has("unique") {
        lines.push("const unique = `k${Math.random().toString(36).slice(2, 9).padEnd(7, \"0\")}`;".into());
    }
    if needs.has("stored") {
        lines.push(format!("const stored = {};", needs.call("storedTexts", &[])));
    }
    if needs.has("writes") {
        lines.push(format!("const writes = {};", needs.call("openWrites", &[])));
    }
    for window in [1].into_iter().chain(other_windows.iter().copied()) {
        let page = variable("page", window);
        if window != 1 {
            lines.push(format!("{} {page} = await browser.newPage();", if follows_tabs { "let" } else { "const" }));
        }
        if found.has_unknown_input && !follows_tabs {
            lines.push(needs.call("expectOneTab", &[&page]) + ";");
        }
        if found.downloads.contains(&window) {
            lines.push(format!(
                "const {} = {};",
                variable("downloads", window),
                needs.call("watchDownloads", &[&page])
            ));
        }
    }
    lines.push(String::new());
    lines
}

/// The fields of `test.use`. The header's values have been checked.
fn settings(file: &TestFile, actions: &Actions, source: Source) -> Vec<String> {
    let header = |key| file.header.get(key).map(|(text, _)| text.as_str());
    let pair = |key, names: [&'static str; 2]| {
        let numbers = header(key)?.split(['x', 'X', '×', ',']).map(|it| it.trim().parse::<f64>().ok());
        Some(js::options(names.into_iter().zip(numbers.map(|it| it.map(|number| number.to_string())))))
    };
    let credentials = take_credentials(&mut source.reading.placeholders.start_url.clone()).map(|it| {
        let text = |text: &str| Some(actions.texts(source).text(text, Language::Text));
        let origin = actions.origin.and_then(text);
        js::options([("username", text(&it.user)), ("password", text(&it.password)), ("origin", origin)])
    });
    let fields = [
        ("actionTimeout", Some(actions.usual_timeout_ms.to_string())),
        ("navigationTimeout", Some(actions.usual_timeout_ms.max(DEFAULT_TIMEOUT_MS).to_string())),
        ("viewport", pair("viewport", ["width", "height"])),
        ("userAgent", header("user_agent").map(js::string)),
        ("locale", header("locale").map(js::string)),
        ("timezoneId", header("timezone").map(js::string)),
        ("colorScheme", header("color_scheme").map(js::string)),
        ("geolocation", pair("geolocation", ["latitude", "longitude"])),
        ("permissions", header("geolocation").map(|_| "[\"geolocation\"]".into())),
        ("testIdAttribute", header("test_id_attribute").map(js::string)),
        ("httpCredentials", credentials),
        ("serviceWorkers", (!actions.found.mocks.is_empty()).then(|| js::string("block"))),
        // A trace holds all that was typed.
        ("trace", actions.needs.has("secret").then(|| js::string("off"))),
    ];
    fields.into_iter().filter_map(|(name, code)| Some(format!("{name}: {},", code?))).collect()
}
