// `export --to playwright`. What it writes is compiled, and run by the real `@playwright/test`.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import native from "@runner-kit/native";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { project, startNode } from "../support/projects.ts";
import { runRunner } from "../support/runner.ts";
import { respond, serveSite } from "../support/site.ts";
import { compileStrict } from "../support/typecheck.ts";

const CONFIG = `export default { workers: 1, use: { launchOptions: { executablePath: process.env.CHROME_PATH } } };`;
const PASSWORD = "hunter2-`$";
const QUICK = { timeout_ms: 300 };

const step = (primitive, args = {}) => ({ primitive, args });
const css = (value) => ({ by: "css", value });
const text = (value) => ({ by: "text", value });
const role = (value, name) => ({ by: "role", value, options: { name } });
const click = (name, more) => step("click", { locator: role("button", name), ...more });
const shows = (words, more) => step("wait_until", { kind: "visible", locator: text(words), ...more });
const script = (js) => step("evaluate", { js });

function testFile(url, steps, header = "") {
  const blocks = steps[0].primitive ? [{ actions: steps }] : steps;
  return `---\nbase_url: ${url}\n${header}\n---\n\n## Blocks\n\n\`\`\`json\n${JSON.stringify(blocks)}\n\`\`\`\n`;
}

const exportCli = (cwd, ...args) => runRunner(["export", ...args, "--to", "playwright"], { cwd });

/** Exports each test, but for those under `parts/`. Gives the errors of each, by its name. */
async function runExported(files, env = {}) {
  const folder = project({ ...files, "playwright.config.mjs": CONFIG });
  for (const name of Object.keys(files).filter((it) => /^[\w-]+\.md$/.test(it)))
    native.exportToPlaywright(join(folder, name), join(folder, "e2e", name.replace(/md$/, "spec.ts")));
  compileStrict(join(folder, "e2e"), { noUnusedLocals: true });
  const args = ["node_modules/@playwright/test/cli.js", "test", "--reporter=json"];
  const { stdout } = await startNode(folder, args, { CHROME_PATH: native.findBrowser(true), ...env }).exited;
  const { suites, errors } = JSON.parse(stdout);
  expect(errors).toEqual([]);
  const errorsOf = ({ specs }) => specs[0].tests[0].results[0].errors.map((it) => it.message.split(/\n\n +\d+ \|/)[0]);
  return Object.fromEntries(suites.map((suite) => [suite.file.match(/([\w-]+)\.spec/)[1], errorsOf(suite)]));
}

const echo = async (request, response) => {
  const body = Buffer.concat(await request.toArray()).toString();
  const { cookie, "content-type": type } = request.headers;
  response.writeHead(201).end(JSON.stringify({ items: [{ id: "a/b 'c'" }], body, cookie, type }));
};

const PAGES = {
  "/": `<title>Shop front</title><h1>Total: 42</h1><p hidden>Welcome</p><p>Welcome</p>
    <label>Name <input oninput="saw(value)" id=name></label><input type=checkbox aria-label=Gift>
    <select aria-label=Size onchange="saw(value)"><option>S<option value=l>Large</select>
    <input type=file hidden id=file onchange="saw(files[0].name)"><button onclick="file.click()">Attach</button>
    <button data-qa=twice ondblclick="saw('twice ' + event.shiftKey)" onmouseenter="saw('over')">Twice</button>
    <button onclick="saw(prompt('Who?'))">Ask</button><button disabled>Pay</button>
    <a href=/file download=list.csv>List</a><button onclick="window.open('/tab')">Open</button>
    <p draggable=true>Card</p><p ondragover="event.preventDefault()" ondrop="saw('dropped')">Bin</p>
    <iframe id=pay src=OTHER/frame></iframe><dialog open style=top:500px><button onclick="saw('dialog')">Go</button></dialog>
    <div id=rows style="height:50px;overflow:auto" onscroll="if (scrollTop > 100) firstChild.innerText = 'Last row'"><p style=height:400px>Row</div>`,
  "/frame": `<button onclick="saw('frame')">Go</button>`,
  "/tab": `<button onclick="saw('tab')">Go</button>`,
  "/file": respond(200, {}, "a,b\n1,2"),
  "/echo": echo,
};

test("input, scopes, dialogs, tabs, downloads and settings carry over", { timeout: 120_000 }, async () => {
  const site = await serveSite(PAGES);
  const name = { by: "label", value: "Name" };
  const steps = [
    script("() => saw([innerWidth, navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone])"),
    step("fill", { locator: name, value: "{{secret.KEY}}" }),
    step("press", { locator: name, key: "Ctrl+a" }),
    step("type", { text: "{{secret.SHORT}}" }),
    step("select", { locator: role("combobox", "Size"), value: { label: "Large" } }),
    step("check_box", { locator: role("checkbox", "Gift"), checked: true }),
    step("upload", { locator: css("#file"), files: "a.txt" }),
    step("upload", { locator: role("button", "Attach"), files: ["b.txt"] }),
    step("hover", { locator: { by: "testid", value: "twice" } }),
    click("Twice", { click_count: 2, modifiers: ["Shift"] }),
    click("Ask", { dialog: { accept: true, text: "Ann" } }),
    click("Ask"),
    step("drag", { locator: text("Card"), to: text("Bin") }),
    click("Go", { scope: css("iframe") }),
    click("Go", { scope: css("#pay") }),
    click("Go", { scope: "dialog" }),
    step("scroll", { locator: css("#rows"), until: text("Last row") }),
    step("scroll", { by: 10 }),
    step("click", { locator: text("List") }),
    step("expect", { download: { name: "list.csv", contains: "1,2" } }),
    shows("Welcome"),
    step("expect", { locator: css("h1"), text: "total: 42" }),
    step("expect", { locator: name, value: { regex: "^ab$" }, attribute: { name: "id", value: "name" } }),
    step("expect", { locator: role("checkbox", "Gift"), checked: true }),
    step("expect", { locator: role("button", "Pay"), enabled: false }),
    step("expect", { locator: text("Welcome"), count: 1 }),
    step("expect", { title: "shop" }),
    step("wait_until", { kind: "hidden", locator: text("Gone"), scope: css("#none") }),
    step("screenshot", { path: "shot.png" }),
  ];
  const tabs = [
    click("Open"),
    step("wait_until", { kind: "url", url: "**/tab" }),
    step("tab", { index: 0 }),
    step("tab", { url: "/tab" }),
    step("expect", { locator: role("button", "Go"), text: { equals: "Go" } }),
    step("tab", { close: true }),
    step("navigate", { url: "/missing", status: 404 }),
    step("navigate", { history: "back" }),
    step("navigate", { history: "reload" }),
    step("wait_until", { kind: "url", url: { equals: "{{base_url}}" } }),
  ];
  const header = "viewport: 900x700\nlocale: de-DE\ntimezone: Asia/Tokyo\ngeolocation: 1,2\ntest_id_attribute: data-qa";
  const recordedAt = "http://127.0.0.1:9/";
  const files = { "a.txt": "", "b.txt": "", "input.md": testFile(recordedAt, steps, header) };
  const env = { ST4CK_SECRET_KEY: PASSWORD, ST4CK_SECRET_SHORT: "ab", ST4CK_BASE_URL: site.url };
  expect(await runExported({ ...files, "tabs.md": testFile(recordedAt, tabs) }, env)).toEqual({ input: [], tabs: [] });
  expect(site.seen).toEqual([
    ...["900,de-DE,Asia/Tokyo", PASSWORD, "a", "ab", "l", "a.txt", "b.txt", "over", "twice true", "Ann", "null"],
    ...["dropped", "frame", "frame", "dialog"],
  ]);
});

test("stored values, requests, mocks, branches, other files and windows carry over", { timeout: 120_000 }, async () => {
  const site = await serveSite(PAGES);
  const branch = (words) =>
    step("branch", {
      condition: { kind: "visible", locator: text(words), ...QUICK },
      // biome-ignore lint/suspicious/noThenProperty: the file format names this arm
      then: [script("saw('then')")],
      else: [script("saw('else')")],
    });
  const data = [
    step("request", { method: "post", url: "/echo", body: { a: 1 }, status: 201, store: "id", pick: "items.0.id" }),
    step("request", { method: "PUT", url: "echo", body: '{"id":"{{var.id}}"}', store: "reply" }),
    step("store", { name: "total", locator: css("h1") }),
    step("store", { name: "run", js: "'{{unique}}'.length" }),
    script("const { body, cookie, type } = JSON.parse({{var.reply}}); saw([body, cookie, type])"),
    script("saw('{{var.id}} {{var.total}} {{var.run}}')"),
    step("mock", { url: "**/price/*", method: "get", status: 503, body: { error: "down" } }),
    step("mock", { url: "/gone", abort: true }),
    step("request", { url: "/price/{{var.id}}", status: 503 }),
    step("wait_until", { kind: "custom", js: "fetch('/gone').then(() => false, () => true)" }),
    script("void fetch('/tab?delay=1500').then(() => saw('loaded'))"),
    step("wait_until", { kind: "networkidle" }),
    script(
      "for (const it of [1, 2]) setTimeout((p) => p.remove(), 700, document.body.appendChild(Object.assign(document.createElement('p'), { innerText: 'Toast' })))",
    ),
    step("wait_until", { kind: "hidden", locator: text("Toast") }),
    branch("Welcome"),
    branch("Goodbye"),
    step("use", { file: "parts/greet.md" }),
  ];
  const windows = [
    { run_type: "parallel", actions: [step("wait_until", { kind: "networkidle" }), script("document.cookie = 'a=1'")] },
    { run_type: "parallel", browser_window: 2, actions: [shows("Welcome")] },
    { browser_window: 2, actions: [script("saw('cookies: ' + document.cookie)")] },
  ];
  const errors = await runExported({
    "parts/greet.md": testFile(site.url, [script("saw('used {{var.run}}')")]),
    "parts/sign-in.md": testFile(site.url, [script("document.cookie = 'user=ann'")]),
    "data.md": testFile(site.url, data, "session: parts/sign-in.md"),
    "windows.md": testFile(site.url, windows),
  });
  expect(errors).toEqual({ data: [], windows: [] });
  expect(site.seen).toEqual([
    `{"id":"a/b 'c'"},user=ann,application/json`,
    ...["a/b 'c' Total: 42 8", "loaded", "then", "else", "used 8", "cookies: "],
  ]);
});

test("what fails a replay fails its export, as does a step that was left out", { timeout: 180_000 }, async () => {
  const site = await serveSite(PAGES);
  const failing = [
    ["toBeVisible", shows("Goodbye", QUICK)],
    ["toContainText", step("expect", { locator: css("h1"), text: "Total: 4", ...QUICK })],
    ["toHaveCount", step("expect", { locator: text("Welcome"), count: 2, ...QUICK })],
    ["toHaveURL", step("navigate", { url: "/?to=/done" }), step("wait_until", { kind: "url", url: "/done", ...QUICK })],
    ["the status of /missing", step("request", { url: "/missing" })],
    ["nf: no rows", script("'nf: no rows'")],
    ["the downloads that match", step("expect", { download: {}, ...QUICK })],
    ["ST4CK_SECRET_UNSET is not set", step("fill", { locator: css("#name"), value: "{{secret.UNSET}}" })],
    [
      "the origin that would get the secret",
      step("fill", { locator: css("button"), scope: css("iframe"), value: "{{secret.KEY}}" }),
    ],
    ["A step opened a tab", click("Open"), shows("Goodbye", { timeout_ms: 3000 })],
    ["Not exported: faults.md, line 9", step("check", { assertion: "It looks right" })],
    ["the pause", { action: "Pay" }],
    ["the page's status", step("navigate", { url: "/missing" })],
  ];
  const blocks = [
    ...failing.map(([, ...actions]) => ({ critical: false, actions })),
    { actions: [script("saw('goes on'); 'nf: last'")] },
    { actions: [script("saw('skipped')")] },
    { always: true, actions: [script("saw('cleans up')")] },
  ];
  const { faults } = await runExported({ "faults.md": testFile(site.url, blocks) }, { ST4CK_SECRET_KEY: PASSWORD });
  for (const [cause] of [...failing, ["nf: last"]]) expect(faults.join("\n")).toContain(cause);
  expect(site.seen).toEqual(["goes on", "cleans up"]);
});

test("a branch's condition gives a secret to its own origin alone", { timeout: 120_000 }, async () => {
  const site = await serveSite({ "/": "" });
  const condition = { kind: "custom", js: "saw('{{secret.KEY}}') || true" };
  const branch = step("branch", { condition, else: [script("saw('else')")] });
  const away = [step("navigate", { url: site.otherUrl }), branch];
  const files = { "home.md": testFile(site.url, [branch]), "away.md": testFile(site.url, away) };
  const errors = await runExported(files, { ST4CK_SECRET_KEY: "sesame" });
  expect(errors).toEqual({ home: [], away: [expect.stringContaining("would get the secret")] });
  expect(site.seen).toEqual(["sesame"]);
});

test("a recording's writes, its new tab and the page around an absence are checked", { timeout: 120_000 }, async () => {
  const site = await serveSite({
    "/": `<h1>Notes</h1><button onclick="fetch('/notes/1234', { method: 'DELETE' })">Delete</button><a href=/list target=_blank>List</a>`,
    "/notes/1234": respond(204),
    "/list": "<h1>All notes</h1>",
  });
  const cwd = tempFolder();
  const input = [
    { op: "click", locator: role("button", "Delete") },
    { op: "wait_until", kind: "networkidle" },
    { op: "click", locator: role("link", "List") },
    { op: "wait_until", kind: "hidden", locator: text("Milk") },
  ].map((command) => ({ ...command, timeout_ms: 5000 }));
  await runRunner(["record", site.url, "--instruction=Delete", "--out=a.md", "--headless"], { cwd, input });
  const recorded = readFileSync(join(cwd, "a.md"), "utf8");
  const late = recorded.replace(/(notes\/\*","status":"2xx")(,"late":true)?/, '$1,"late":true');
  const mocking = (url) =>
    recorded.replace('{"primitive"', (first) => `${JSON.stringify(step("mock", { url }))}, ${first}`);
  const moved = async (pages, test = recorded) =>
    test.replace(site.url, (await serveSite({ ...site.pages, ...pages })).url);
  const errors = await runExported({
    "same.md": recorded,
    "refused.md": await moved({ "/notes/1234": respond(500) }),
    "mocked.md": await moved({ "/notes/1234": respond(500) }, mocking("**/price")),
    "late.md": late,
    "late-refused.md": await moved({ "/notes/1234": respond(500) }, late),
    "blank.md": await moved({ "/list": "" }),
  });
  expect(errors).toEqual({
    same: [],
    refused: [expect.stringContaining("the status of DELETE /notes/")],
    mocked: [expect.stringContaining("the status of DELETE /notes/")],
    late: [],
    "late-refused": [expect.stringContaining("the status of DELETE /notes/")],
    blank: [expect.stringContaining("the texts that the page lacks")],
  });
  expect(late).toContain('"late":true');
});

test("no text becomes code", { timeout: 120_000 }, async () => {
  const parts = [
    "'",
    '"',
    "`",
    "${",
    "}",
    "$",
    "\\",
    "\n",
    "\r",
    "\u2028",
    "*/",
    "//",
    "@ts-expect-error",
    "é",
    "{",
    ");",
  ];
  let seed = 20;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed;
  };
  const texts = Array.from({ length: 30 }, () =>
    Array.from({ length: 6 }, () => parts[random() % parts.length]).join(""),
  );
  const bodies = [];
  const site = await serveSite({
    "/": "",
    "/keep": async (request, response) => {
      bodies.push(JSON.parse(Buffer.concat(await request.toArray()).toString()));
      response.end();
    },
  });
  const steps = texts.flatMap((it) => [
    { ...step("store", { name: "text", js: JSON.stringify(it) }), description: it },
    step("request", { method: "POST", url: "/keep", body: [it, `${it}{{var.text}}${it}`, { [it]: 1 }] }),
    script("saw('{{var.text}}' + `{{var.text}}` + {{var.text}})"),
    step("expect", { locator: { by: "text", value: `x${it}` }, count: 0 }),
  ]);
  const header = `name: ${JSON.stringify(texts[0])}\ninstruction: ${JSON.stringify(texts.join(""))}`;
  expect(await runExported({ "text.md": testFile(site.url, steps, header) })).toEqual({ text: [] });
  expect(bodies).toEqual(texts.map((it) => [it, it.repeat(3), { [it]: 1 }]));
  expect(site.seen).toEqual(texts.map((it) => it.repeat(3)));
});

test("a file of 0.1.0 exports with its questions named and without its secret", async () => {
  const fixture = (name) => readFileSync(join(import.meta.dirname, "../formats/0.1.0", name), "utf8");
  const secrets = fixture("parcel.secrets.json");
  const folder = project({ "parcel.md": fixture("parcel.md"), ".st4ck/secrets/parcel.json": secrets });
  const { code, stdout, stderr } = await exportCli(folder, "parcel.md");
  expect(code).toBe(0);
  expect(stderr.match(/^Not exported: parcel.md, line \d+/gm)).toHaveLength(3);
  expect(stdout).toContain('.fill(secret("ST4CK_SECRET_PARCEL_PASSWORD_1"))');
  expect(stdout).not.toContain(JSON.parse(secrets).PARCEL_PASSWORD_1);
  writeFileSync(join(folder, "parcel.spec.ts"), stdout);
  compileStrict(folder, { noUnusedLocals: true });
});

test("--out replaces only an export that is unedited", async () => {
  const folder = tempFolder({ "a.md": testFile("http://127.0.0.1:9/", [shows("Hello")]) });
  const out = join(folder, "e2e/a.spec.ts");
  for (const _ of ["new", "again"])
    expect(await exportCli(folder, "a.md", "--out", out)).toMatchObject({ code: 0, stdout: "", stderr: "" });
  appendFileSync(out, "// Mine.\n");
  for (const taken of [out, "a.md"]) {
    const refusal = { code: 1, stderr: expect.stringContaining("remove it, or choose another") };
    expect(await exportCli(folder, "a.md", "--out", taken)).toMatchObject(refusal);
  }
  expect(readFileSync(out, "utf8")).toContain("// Mine.");
});

test.each([
  ["a bad step", [step("click")], "", "line 9: Bad arguments: `click`: missing field `locator`"],
  ["a cycle", [step("use", { file: "a.md" })], "", "in a cycle"],
  ["a draft", [shows("Hello")], "draft: it failed", "this is a draft"],
  ["inline secrets", [shows("Hello")], "inline_secrets: true", "Put {{secret.NAME}} in its place"],
])("%s is refused", async (_, steps, header, cause) => {
  const folder = tempFolder({ "a.md": testFile("http://127.0.0.1:9/", steps, header) });
  expect(await exportCli(folder, "a.md")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});
