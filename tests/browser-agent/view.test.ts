// What a model is shown, and how it points at it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { field, named } from "../support/markup.ts";
import { savedActions } from "../support/recording.ts";
import { button, click, css, evaluate, fill, label, link, press, step, text, visible } from "../support/steps.ts";
import { connect, FINISH, start } from "./mcp-client.ts";
import { BUY, SECRET, SHOP, THANKED } from "./pilot.ts";

/** The first ref after these words. */
function refAt(shown, words) {
  expect(shown).toContain(words);
  return shown.slice(shown.indexOf(words)).match(/\[ref=(\w+)\]/)[1];
}
const clickRef = (shown, words) => step("click", { ref: refAt(shown, words) });

async function open(html, { pages, env, limitMs } = {}) {
  const mcp = await connect(env, limitMs);
  Object.assign(mcp.site.pages, { "/": html }, pages);
  return { ...mcp, shown: await mcp.passes(start(mcp.site.url)) };
}

test("a ref becomes a locator that goes by row or section, and not by position", async () => {
  const row = (who) =>
    `<tr><td>${who}<td><button onclick="saw('${who}'); out.textContent = 'Left ${who}'">Edit</button>`;
  const html = `<header>${named("Search", "")}</header><main><div id=filters><button onclick="saw('inner')">Search</button></div>
    <table>${row("Ida")}${row("Max")}</table><p id=out></p></main><iframe src=/frame></iframe>`;
  const { cwd, site, shown, passes } = await open(html, { pages: { "/frame": named("Framed") } });
  for (const words of ["main", 'button "Framed"', "Max"]) await passes(clickRef(shown, words));
  await passes(visible(text("Left Max")));
  await passes(FINISH);
  expect(site.seen).toEqual(["inner", "Framed", "Max"]);
  const locators = savedActions(join(cwd, "tests/buy.md")).map(({ args }) => JSON.stringify(args));
  expect(locators.slice(0, 3)).toEqual(
    [/#filters/, /Framed.*scope.*iframe/, /Max/].map((it) => expect.stringMatching(it)),
  );
  expect(locators.join()).not.toMatch(/index|nth-|"ref"/);
});

/** The locator that the ref after these words becomes in a step. */
async function locatorOf(html, words, primitive = "hover", more = {}) {
  const { cwd, shown, passes } = await open(`<h1>Shop</h1>${html}`);
  for (const call of [step(primitive, { ref: refAt(shown, words), ...more }), visible(text("Shop")), FINISH])
    await passes(call);
  return JSON.stringify(savedActions(join(cwd, "tests/buy.md"))[0].args.locator);
}

const books = (cells) => `<table><tr>${cells(71, "Dune")}<tr>${cells(72, "Emma")}</table>`;
const tile = (name) => `<div class=tile style="cursor:pointer"><i></i><div>${name}</div></div>`;

test.each([
  ["a row by its number", books((id, name) => `<td>${id}<td>${name}<td>${named("Edit")}`), "Emma", /Emma/, /72/],
  [
    "a link by its record's number",
    books((id, name) => `<td><a href=/${id}>${id}</a><td>${name}`),
    '"72',
    /Emma/,
    /72/,
  ],
  ["an icon by its font's character", `<button id=bin>\uf1f8</button>`, "button", /#bin/, /\uf1f8/],
  [
    "an icon by how it looks",
    `<a onclick=0 class=subtle><i class=fa-bars>&nbsp;</i></a>`,
    "clickable",
    /fa-bars/,
    /subtle/,
  ],
  ["a tile by its position", `<div>${tile("Ink")}</div>`, "Ink", /tile.*Ink/, /index/],
  ["a board by what it holds", `<div id=board onclick=0><p>Ash<p>Elm<p>Oak</div>`, "clickable", /#board/, /Ash/],
])("a ref does not name %s", async (_, html, words, durable, fleeting) => {
  const locator = await locatorOf(html, words);
  expect(locator).toMatch(durable);
  expect(locator).not.toMatch(fleeting);
});

test.each([
  [`<p class=receipt><a href=/orders/A17>Order A17</a></p><a href=/>Home</a>`, /receipt/],
  [`<table><tr><td>Newest<td><a href=/A17>Order A17</a><tr><td>Oldest<td><a href=/A1>Order A1</a></table>`, /Newest/],
])("`store` does not name its element by the text that it keeps: %s", async (html, durable) => {
  const locator = await locatorOf(html, "Order A17", "store", { name: "order" });
  expect(locator).toMatch(durable);
  expect(locator).not.toContain("A17");
});

test("elements with only a cursor or a handler have refs, and icons have hints", async () => {
  const html = `<div style="cursor:pointer" id=a>Tile</div><span id=b>Chip</span>
    <button onclick="saw('icon')"><i class="fa fa-trash"></i></button>
    <script>addEventListener("click", ({ target }) => target == a && saw("a")); b.addEventListener("mousedown", () => saw("b"))</script>`;
  const { site, shown, passes } = await open(html);
  for (const words of ['clickable "Tile"', 'clickable "Chip"', "button (fa-trash)"])
    await passes(clickRef(shown, words));
  expect(site.seen).toEqual(["a", "b", "icon"]);
});

test("a step shows what changed, once the page is ready", async () => {
  const load = "fetch('/data?delay=400').then(() => { old.remove(); this.after('Loaded') })";
  const { passes } = await open(`<h1>Title</h1><p id=old>Empty</p><button onclick="${load}">Load</button>`);
  expect(await passes(click(button("Load")))).toBe("Done.\nNew or changed:\nLoaded\nGone: Empty\n");
});

test("a menu that every page has is shown once, and a ref of an earlier page is refused", async () => {
  const menu = "<nav><a href=/>Home</a> <a href=/two>Two</a> <a href=/three>Three</a></nav>";
  const { shown, passes, fails } = await open(`${menu}<h1>One</h1>`, { pages: { "/two": `${menu}<h1>Second</h1>` } });
  const next = await passes(click(link("Two")));
  expect(next).toMatch(/navigation as before.*\nheading "Second"/);
  expect(await passes(step("snapshot", { ref: refAt(next, "navigation") }))).toContain('link "Three"');
  expect(await fails(clickRef(shown, "Three"))).toMatch(/not on the page now.*`find`/);
});

test("on a large page a dialog comes first, lists are folded, and `find` reaches all", async () => {
  const rows = Array.from(
    { length: 3000 },
    (_, n) => `<li>Parcel ${n} <button onclick="saw(${n}); d.show()">Open</button>`,
  );
  const { site, shown, passes } = await open(`<ul>${rows.join("")}</ul><dialog id=d>${named("Confirm")}</dialog>`, {
    limitMs: 20_000,
  });
  expect([shown.length < 2000, shown]).toEqual([true, expect.stringContaining("2985 more like these")]);
  const found = await passes(step("find", { text: "parcel 2718" }));
  expect(await passes(clickRef(found, "Parcel 2718"))).toContain('button "Confirm"');
  expect(await passes(step("snapshot"))).toMatch(/^Page: .*\ndialog\n button "Confirm"/);
  expect(site.seen).toEqual(["2718"]);
});

test("editors show their text", async () => {
  const speck =
    "<div><textarea aria-label=Code style='width:1px;height:1px;padding:0'></textarea><pre aria-hidden=true>let a</pre></div>";
  const { shown } = await open(`<div contenteditable aria-label=Body><p>Dear Ida</p></div>${speck}`);
  expect(shown).toMatch(/textbox "Body" = "Dear Ida".*\ntextbox "Code" = "let a"/);
});

test("a code editor shows its lines in their order, without their numbers", async () => {
  const line = (top, code) => `<div class=view-line style="position:absolute;top:${top}px">${code}</div>`;
  const { shown } =
    await open(`<div class=monaco-editor><div aria-hidden=true><p>1<p>2</p>${line(40, "b")}${line(20, "let&nbsp;a")}</div>
    <textarea aria-label=Code style="width:1px;height:1px;padding:0"></textarea></div>`);
  expect(shown).toContain('textbox "Code" = "let a\\nb"');
});

test("a call that fails on an idle page says so, and offers the nearest matches", async () => {
  const { site, passes, fails } = await open(named("Buy") + named("Leave"), { limitMs: 30_000 });
  const refusal = await fails(click(button("Buy now")));
  expect(refusal).toMatch(/The page was idle.*\nNearest:\nbutton "Buy" \[ref=\w+\]\n/);
  await passes(clickRef(refusal, "Nearest"));
  expect(site.seen).toEqual(["Buy"]);
});

test("`undo` drops a step, and what it caused is not asked of another", async () => {
  const { cwd, site, passes } = await open(SHOP + named("Oops"));
  for (const call of [BUY[0], click(button("Oops"))]) await passes(call);
  expect(await passes(step("undo"))).toContain("Oops");
  for (const call of [BUY[1], THANKED, FINISH, step("replay", { path: "tests/buy.md" })]) await passes(call);
  expect(savedActions(join(cwd, "tests/buy.md"))).toHaveLength(3);
  expect(site.seen).toEqual(["Oops", "order Ada", "order Ada"]);
});

test("a dropped step and a discarded recording leave no pictures of their own", async () => {
  const { cwd, site, passes } = await open(SHOP);
  const looksLike = (image) => step("expect", { locator: css("button"), image });
  const left = () => ["kept", "undone", "discarded"].filter((name) => existsSync(join(cwd, `tests/${name}.png`)));
  for (const call of [looksLike("kept"), looksLike("undone"), step("undo"), FINISH]) await passes(call);
  for (const call of [start(site.url, { name: "next" }), looksLike("kept"), looksLike("discarded")]) await passes(call);
  expect(left()).toEqual(["kept", "discarded"]);
  await passes(step("discard_recording"));
  expect(left()).toEqual(["kept"]);
});

test("a picture is an image, unless the page shows a secret", async () => {
  const { client, passes, fails } = await open(field("Key"), { env: { ST4CK_SECRET_KEY: SECRET } });
  const { content } = await client.callTool({ name: "screenshot", arguments: {} });
  expect(content).toEqual([{ type: "image", mimeType: "image/jpeg", data: expect.stringMatching(/^\/9j\//) }]);
  await passes(fill(label("Key"), "{{secret.KEY}}"));
  expect(await fails(step("screenshot"))).toContain("shows a secret");
});

test("keys and scripts work again once the page no longer holds the secret", async () => {
  const signIn = "<label>Key <input type=password></label><a href=/home>Enter</a>";
  const options = { env: { ST4CK_SECRET_KEY: SECRET }, pages: { "/home": field("Note") } };
  const { site, passes, fails } = await open(signIn, options);
  await passes(fill(label("Key"), "{{secret.KEY}}"));
  expect(await fails(press("a", label("Key")))).toContain("While a field holds a secret");
  await passes(click(link("Enter")));
  for (const call of [press("a", label("Note")), evaluate("1 + 1")]) await passes(call);
  expect(await fails(fill(label("Note"), "{{secret.KEY}}"))).toContain("A script has run");
  expect(site.seen).toEqual(["Note=a"]);
});
