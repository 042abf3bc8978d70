import { join } from "node:path";
import { expect, test } from "vitest";
import { startNode } from "../support/projects.ts";

const EXAMPLE = join(import.meta.dirname, "../../examples/regions");

test("the demo checks a shop from two regions, and finds the wrong currency in one", async () => {
  const { code, stdout, stderr } = await startNode(EXAMPLE, ["demo.mjs"]).exited;
  expect(
    stdout
      .replace(/ \d+ms/g, "")
      .replace(/ +/g, " ")
      .split("\n"),
    stderr,
  ).toEqual([
    "Runner eu us",
    "isUp ✓ pass ✓ pass",
    "showsLocalPrices ✓ pass ✗ fail",
    "",
    "showsLocalPrices in us: No price in $",
    "",
    "✗ Some runners failed (3/4)",
    "",
  ]);
  expect(code).toBe(1);
});
