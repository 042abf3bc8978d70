// Test files that are within the limit as text, and would be large as a tree.
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { startNode } from "../support/projects.ts";
import { RUNNER_BIN } from "../support/runner.ts";
import { closedAddress } from "../support/site.ts";
import { block, button, click, evaluate, testFile } from "../support/steps.ts";

const SIZE = 14e6;
const PRINT_PEAK = `data:text/javascript,process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))`;
const repeated = (item) => `${item},`.repeat(SIZE / (item.length + 1)) + item;
const step = JSON.stringify(click(button("A caption of some length, as steps have")));

test.each([
  ["zeros", { ...evaluate("1"), note: ["@"] }, repeated("0"), "over the limit"],
  ["steps", "@", repeated(step), "ERR_CONNECTION_REFUSED"],
  ["one long script", evaluate("@"), `"${"1".repeat(SIZE)}"`, "ERR_CONNECTION_REFUSED"],
])("14 MB of %s take a small multiple of their size", async (_, action, filling, ending) => {
  const markdown = testFile(await closedAddress(), [block([action])]).replace('"@"', filling);
  const args = ["--import", PRINT_PEAK, RUNNER_BIN, "run", "--test-file", "big.md", "--headless"];
  const { stderr } = await startNode(tempFolder({ "big.md": markdown }), args).exited;
  expect(stderr).toContain(ending);
  expect(Number(/peak (\d+)/.exec(stderr)[1]) * 1024).toBeLessThan(20 * SIZE);
});
