// A redesign that needs judgement: a button has moved behind a menu.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { savedActions } from "../support/recording.ts";
import { button, click, step, text, visible } from "../support/steps.ts";
import { post, recordThenChange } from "../verdicts/cases.ts";
import { connect, FINISH } from "./mcp-client.ts";
import { servePilot } from "./pilot.ts";

const command = (caption, name, note = "Exported") =>
  `<button onclick="${post(name)}; out.textContent = '${note}'">${caption}</button>`;
const behindMenu = (inside) =>
  `<button onclick="menu.innerHTML = items.innerHTML">More</button><div id=menu></div><template id=items>${inside}</template>`;
const OUT = "<p id=out></p>";
const REPAIR = [click(button("More")), click(button("Export"))];

const redesigned = (inside = command("Export", "export")) =>
  recordThenChange({
    before: command("Export", "export") + OUT,
    after: behindMenu(inside) + OUT,
    steps: [click(button("Export")), visible(text("Exported"))],
  });

test("run --agent repairs the step, and --update writes steps that pass with no model", async () => {
  const [{ site, file, replay }, model] = [await redesigned(), await servePilot(...REPAIR)];
  const { code, last } = await replay("--update", ...model.flags);
  expect([code, last.blocks[0].actions[0].evidence.repaired]).toEqual([
    0,
    ['Click button "More"', 'Click button "Export"'],
  ]);
  expect(model.told()[0]).toMatch(/"name":"Export".*POST \/do\/export.*button "More"/s);
  expect(savedActions(file).map(({ primitive }) => primitive)).toEqual(["click", "click", "wait_until"]);
  expect(readFileSync(file, "utf8")).toContain('1. Click button "More". Click button "Export"\n2. Wait');
  expect([(await replay("--no-heal")).code, site.seen]).toEqual([0, ["export", "export"]]);
});

test.each([
  ["does nothing", undefined, [], /from 1 to 8 steps/],
  ["does not cause the recorded write", undefined, [REPAIR[0]], /did not send POST \/do\/export/],
  ["would send another write", command("Export", "wipe"), REPAIR, /did not send POST \/do\/export/],
])("a repair that %s fails, and the file stays", async (_, inside, turns, why) => {
  const [{ site, file, replay }, model] = [await redesigned(inside), await servePilot(...turns)];
  const saved = readFileSync(file, "utf8");
  const { code, last } = await replay("--update", ...model.flags);
  expect([code, last.blocks[0].error.detail, site.seen]).toEqual([1, expect.stringMatching(why), []]);
  expect(readFileSync(file, "utf8")).toBe(saved);
});

test("an assertion that fails is not put to the model", async () => {
  const { replay } = await redesigned(command("Export", "export", "Failed"));
  const model = await servePilot(...REPAIR);
  const { code, last } = await replay(...model.flags);
  expect([code, last.blocks[0].error.class, model.requests.length]).toEqual([1, "timeout", 3]);
});

test("over MCP the browser is held at the failure, and the file is updated at the end", async () => {
  const [{ file, replay }, { passes }] = [await redesigned(), await connect()];
  const begin = step("repair_recording", { path: file });
  expect(await passes(begin)).toMatch(/nothing matched button "Export".*button "More" \[ref=/s);
  await passes(step("discard_recording"));
  expect(savedActions(file)).toHaveLength(2);

  for (const call of [begin, ...REPAIR]) await passes(call);
  expect(JSON.parse(await passes(FINISH))).toMatchObject({ status: "pass" });
  expect((await replay("--no-heal")).code).toBe(0);
});
