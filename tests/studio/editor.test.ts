import { join } from "node:path";
import { JsonFileStore } from "@agent-runner/core";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { agent, calling, MODEL } from "../support/scripted-model.ts";
import { MARKUP, studio } from "./harness.ts";

const status = (page) => () => page.locator("header [role=status]").innerText();
async function save({ page, click }) {
  await click("button", "Save");
  await expect.poll(status(page)).toBe("Saved");
}

test("unsaved changes outlast leaving the editor and a reload, until they are discarded", async () => {
  const { open, runner } = await studio({ agents: [agent("a")] });
  const { page, field, click, shows } = await open("/agents/a");
  const dialogs = [];
  page.on("dialog", (dialog) => dialogs.push(dialog.type()) && dialog.accept());
  await field("System prompt").click();
  await field("System prompt").fill("Half a thought");
  await click("link", "Chat");
  await shows("without your unsaved changes");
  await click("link", "Agents");
  await shows("Unsaved changes");
  await click("link", "New agent");
  await field("Name").fill("Newcomer");
  await page.reload();
  expect(dialogs).toEqual(["beforeunload"]);
  expect(await field("Name").inputValue()).toBe("Newcomer");
  await click("button", "Discard");
  await page.goBack();
  await click("link", "Agent a");
  expect(await field("System prompt").inputValue()).toBe("Half a thought");
  await click("button", "Discard");
  await page.reload();
  expect(await field("System prompt").inputValue()).toBe("You are a.");
  expect(dialogs).toEqual(["beforeunload", "confirm", "confirm"]);
  expect((await runner.getAgent("a")).systemPrompt).toBe("You are a.");
});

test("a stale tab is refused, and then saves the work of both", async () => {
  const { open, runner } = await studio({ agents: [agent("a")] });
  const [stale, other] = [await open("/agents/a"), await open("/agents/a")];
  await stale.field("Description").fill("Mine");
  await stale.field("System prompt").fill("My prompt");
  await stale.field("Max tokens").fill("10");
  await other.field("Name").fill("Theirs");
  await other.field("System prompt").fill(MARKUP);
  await other.field("Max tokens").fill("20");
  await save(other);
  const theirs = await runner.getAgent("a");

  await stale.click("button", "Save");
  await stale.shows("changed elsewhere. The form now has");
  await stale.shows(MARKUP);
  await stale.isAccessible();
  await stale.page.reload();
  await stale.click("button", "Save");
  await stale.shows("Choose a side");
  expect(await runner.getAgent("a")).toEqual(theirs);
  await stale.click("button", "Use theirs");
  await stale.click("button", "Keep yours");
  await save(stale);
  const both = { name: "Theirs", description: "Mine", systemPrompt: "My prompt", model: { maxTokens: 20 } };
  expect(await runner.getAgent("a")).toMatchObject(both);

  await runner.agents.deleteAgent("a");
  await stale.field("Name").fill("Back");
  await stale.click("button", "Save");
  await stale.shows("deleted elsewhere");
  await stale.page.reload();
  await save(stale);
  expect(await runner.getAgent("a")).toMatchObject({ ...both, name: "Back" });
});

test("other fields add to the model and the evals, and a key given twice is refused", async () => {
  const testCases = [{ input: "Hi" }];
  const { open, runner } = await studio({
    agents: [agent("a", { model: { ...MODEL, topP: 0.5 }, eval: { testCases } })],
  });
  const tab = await open("/agents/a");
  const other = tab.field("Other fields (JSON)");
  expect(JSON.parse(await other.inputValue())).toEqual({ model: { topP: 0.5 } });
  await other.fill(JSON.stringify({ model: { name: "second" } }));
  await tab.click("button", "Save");
  await tab.shows('"model.name" has another value');
  await other.fill(JSON.stringify({ model: { options: { seed: 1 } }, eval: { rubric: "Kind" }, description: "D" }));
  await save(tab);
  const { model, eval: evals, description } = await runner.getAgent("a");
  expect([model, evals, description]).toEqual([{ ...MODEL, options: { seed: 1 } }, { testCases, rubric: "Kind" }, "D"]);
  expect(await tab.field("Evals (JSON)").inputValue()).toContain("Kind");
});

test("a model written as provider/name is shown, and is the same model after a save", async () => {
  const model = "openrouter/meta/llama";
  const store = new JsonFileStore(tempFolder({ "agents/a.json": JSON.stringify(agent("a", { model })) }));
  const tab = await (await studio({ store })).open("/agents/a");
  expect([await tab.field("Provider").inputValue(), await tab.field("Model").inputValue()]).toEqual([
    "openrouter",
    "meta/llama",
  ]);
  await tab.field("Name").fill("Renamed");
  await save(tab);
  expect(await store.getAgent("a")).toMatchObject({
    name: "Renamed",
    model: { provider: "openrouter", name: "meta/llama" },
  });
});

test("ticking an agent as a tool saves an agent that runs", async () => {
  const { open, runner, model } = await studio({
    agents: [
      agent("a", { tools: [{ type: "inline", name: "invoke_b" }] }),
      agent("b"),
      agent("c", { tools: [{ type: "agent", agentId: "b" }] }),
    ],
  });
  await runner.invoke("c", "This lists invoke_b among the tools");
  const tab = await open("/agents/a");
  await tab.shows("cannot find: invoke_b");
  await tab.field("invoke_b").check();
  await save(tab);
  expect(await tab.text()).not.toContain("cannot find");
  await tab.isAccessible();
  model.replies = ["", calling(["invoke_b", { input: "Hi" }]), "From b"];
  expect((await runner.invoke("a", "Hi")).toolCalls).toMatchObject([{ output: { output: "From b" } }]);
});

test("the list names each broken agent file, and what is wrong with it", async () => {
  const folder = tempFolder({
    "agents/good.json": JSON.stringify(agent("good")),
    "agents/good copy.json": JSON.stringify(agent("good")),
    "agents/cut.json": '{ "id": "cut",',
    "agents/odd.json": JSON.stringify(agent("odd", { name: { first: "Odd" } })),
  });
  const { open } = await studio({ store: new JsonFileStore(folder), agents: [agent("with.dot")] });
  const { page, shows, click, field, isAccessible } = await open("/agents");
  await shows(join(folder, "agents/cut.json"));
  await shows("Agent good");
  expect(await page.getByRole("link", { name: "Agent good" }).count()).toBe(1);
  expect(await page.locator("article .problem").allInnerTexts()).toEqual([
    expect.stringMatching(/corrupt.*line 1/),
    expect.stringContaining("must be named good.json"),
    expect.stringContaining("name"),
  ]);
  await isAccessible();
  await click("link", "odd");
  expect(await field("Name").inputValue()).toContain("Odd");
});
