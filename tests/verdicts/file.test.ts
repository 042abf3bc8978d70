// The file that a recording writes, what a person may do to it, and `--update`.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { field, go, named } from "../support/markup.ts";
import { QUICK, recorded, savedActions, savedEvidence } from "../support/recording.ts";
import { runRunner } from "../support/runner.ts";
import { serveSite } from "../support/site.ts";
import { block, button, click, css, fill, label, step, testFile, testid, text, visible } from "../support/steps.ts";

const read = (file) => readFileSync(file, "utf8");
const edit = (file, change) => writeFileSync(file, change(read(file)));
const OLD = testid("old");

test("a recording reads as numbered steps, then a line for each action, then its evidence", async () => {
  const rows = ["Milk", "Tea"].map((name) => `<li>${name} ${named("Drop")}`).join("");
  const steps = [fill(label("Town"), "*Oslo*"), click({ ...button("Drop"), index: 1 })];
  const { file } = await recorded(`${field("Town", "id=t name=town data-qa=place")}<ul>${rows}</ul>`, steps);
  expect(read(file)).toContain('1. Fill label "Town" with "\\*Oslo\\*"\n2. Click button "Drop" at index 1\n');
  expect(read(file).match(/^ +\{"primitive".*\},?$/gm)).toHaveLength(2);
  expect(savedEvidence(file).map(({ identity }) => identity)).toMatchObject([
    { role: "textbox", name: "Town", tag: "input", id: "t", field_name: "town", test_id: "place" },
    { role: "button", name: "Drop", key: ["tea"] },
  ]);
});

describe("a person may", () => {
  const page = named("Save") + named("Delete");
  const STEPS = [click(button("Save")), click(button("Delete"))];

  test("edit a locator, which then wins over its evidence", async () => {
    const { site, file, replay } = await recorded(page, [STEPS[0]]);
    edit(file, (text) => text.replace('"options":{"name":"Save"}', '"options":{"name":"Delete"}'));
    expect([(await replay()).last.healed, site.seen]).toEqual([0, ["Delete"]]);
  });

  test("reorder, copy and add steps", async () => {
    const { site, file, replay } = await recorded(page, STEPS);
    const [save, remove] = savedActions(file);
    const actions = JSON.stringify([block([remove, visible(text("Save")), save, remove])], null, 2);
    edit(file, (text) => text.replace(/(?<=## Blocks\n\n```json\n).*?(?=\n```)/s, actions));
    expect([(await replay()).code, site.seen]).toEqual([0, ["Delete", "Save", "Delete"]]);
  });
});

describe("--update", () => {
  const before = go("data-testid=old") + named("Next");
  const steps = [click(OLD), click(button("Next"))];

  test("rewrites the healed step alone, and keeps the BOM, line ends and prose", async () => {
    const { site, file, replay } = await recorded(before, steps, go("data-testid=new") + named("Next"));
    edit(file, (text) => `\uFEFF${text}\nNotes: café.  \n`.replaceAll("\n", "\r\n"));
    const saved = read(file).split("\r\n");
    expect((await replay("--update")).last).toMatchObject({ status: "passed", healed: 1 });

    const changed = read(file)
      .split("\r\n")
      .filter((line, at) => line !== saved[at]);
    expect(changed).toEqual(
      [/^1\. Click testid "new"$/, /"primitive".*"new"/, /"identity".*"new"/].map((line) =>
        expect.stringMatching(line),
      ),
    );
    expect((await replay("--no-heal")).last).toMatchObject({ status: "passed", healed: 0 });
    expect(site.seen).toEqual(["go", "Next", "go", "Next"]);
  });

  test("writes nothing after a failed run, or when nothing has changed", async () => {
    const { site, file, replay } = await recorded(before, steps, go());
    const saved = read(file);
    expect((await replay("--update")).last).toMatchObject({ status: "failed", healed: 1 });
    site.pages["/"] = before;
    expect([(await replay("--update")).code, read(file)]).toEqual([0, saved]);
  });

  test("writes a heal inside a branch's arm", async () => {
    // biome-ignore lint/suspicious/noThenProperty: the file format names this arm
    const branch = step("branch", { condition: { kind: "visible", locator: button("Next") }, then: [click(OLD)] });
    const { file, replay } = await recorded(before, [branch], go("data-testid=new") + named("Next"));
    expect((await replay("--update")).last.healed).toBe(1);
    expect(savedActions(file)[0].args.then[0].args.locator).toEqual(testid("new"));
    expect((await replay("--no-heal")).code).toBe(0);
  });

  test("writes no heal whose locator holds a secret", async () => {
    const password = field("Password", "type=password");
    const steps = [fill(label("Password"), "sesame"), click(css("#old"))];
    const page = (id) => `${password}<input id=${id} name=word aria-label=sesame>`;
    const { file, replay } = await recorded(page("old"), steps, page("new"));
    const saved = read(file);
    const { last, stdout } = await replay("--update");
    expect(last).toMatchObject({ status: "passed", healed: 1 });
    expect(stdout + saved).not.toContain("sesame");
    expect(read(file)).toBe(saved);
  });
});

describe("a file of 0.1.0", () => {
  const target = { role: "button", name: "Subscribe", tag: "button", text: "Subscribe" };
  async function old(html, locator) {
    const site = await serveSite({ "/": html });
    const action = { ...click(locator), fallbacks: [text("Subscribe", { exact: true })], target };
    const file = join(tempFolder({ "old.md": testFile(site.url, [block([action])]) }), "old.md");
    return {
      site,
      file,
      replay: (...args) => runRunner(["run", "--test-file", file, "--headless", ...QUICK, ...args]),
    };
  }

  test("is held to its `target`", async () => {
    const { site, replay } = await old(named("Unsubscribe"), button("Subscribe"));
    expect([(await replay()).code, site.seen]).toEqual([1, []]);
  });

  test("obeys a locator that was edited since", async () => {
    const { site, replay } = await old(named("Subscribe") + named("Delete"), button("Delete"));
    expect([(await replay()).code, site.seen]).toEqual([0, ["Delete"]]);
  });

  test("gains its evidence by --update, and is then held to its effects", async () => {
    const { site, file, replay } = await old(named("Subscribe"), button("Subscribe"));
    expect((await replay("--update")).code).toBe(0);
    expect(savedActions(file)).toEqual([{ ...JSON.parse(JSON.stringify(click(button("Subscribe")))), evidence: 1 }]);
    expect(read(file)).toContain('1. Click button "Subscribe"');
    site.pages["/"] = "<button>Subscribe</button>";
    expect((await replay()).last.blocks[0].error.class).toBe("effect_failed");
  });
});
