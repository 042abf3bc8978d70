import { join } from "node:path";
import { expect, test } from "vitest";
import { printedUrl, startNode } from "../support/projects.ts";
import { call, execute } from "../support/runners-api.ts";

const EXAMPLE = join(import.meta.dirname, "../../examples/http-server");

test("the server runs its check and validates the input", async () => {
  const url = await printedUrl(startNode(EXAMPLE, ["server.mjs"], { PORT: "0", RUNNER_REGION: "eu-west-1" }));
  const runners = [2350, 1].map((total) => ({ name: "sumsUp", input: { total } }));
  expect((await execute(url, { runners, input: { cents: [1400, 950] } })).body).toMatchObject({
    region: "eu-west-1",
    results: [
      { name: "sums_up", status: "pass" },
      { status: "fail", details: { sum: 2350 } },
    ],
  });
  expect((await execute(url, { runners })).body.data.issues).toMatchObject([{ path: ["cents"] }]);
  expect((await call(url, "docs")).status).toBe(200);
});
