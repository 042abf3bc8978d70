import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { region } from "../../orchestrator/harness.ts";
import { linkPackages, printedUrl, startNode } from "../../support/projects.ts";
import { compileStrict } from "../../support/typecheck.ts";

const HERE = import.meta.dirname;

test("the programs compile under strict, and run in regions from PLAYWRIGHT_RUNNERS and locally", async () => {
  const built = linkPackages(compileStrict(HERE));
  cpSync(join(HERE, "runners"), join(built, "runners"), { recursive: true });
  // The programs send no token.
  const allowTargets = "127.0.0.1";
  const regions = {
    oslo: await region({ region: "oslo-1", allowTargets }),
    lima: await region({ region: "lima-1", allowTargets }),
  };
  const url = await printedUrl(
    startNode(built, ["programs/server.js"], {
      PLAYWRIGHT_RUNNERS: JSON.stringify(regions),
      RUNNERS_ALLOW_TARGETS: allowTargets,
    }),
  );

  const { code, stdout, stderr } = await startNode(built, ["programs/client.js", url, url]).exited;
  expect(code, stderr).toBe(0);
  const ranIn = (region) => ({ region, results: [{ details: { region: `${region}-1`, input: { url } } }] });
  expect(JSON.parse(stdout)).toMatchObject({
    remote: {
      status: { state: "completed", totalJobs: 2, completedJobs: 2, failedJobs: 0 },
      results: { jobs: [ranIn("oslo"), ranIn("lima")], summary: { total: 2, passed: 2, failed: 0, errored: 0 } },
    },
    local: { results: { runId: "smoke-1", jobs: [{ results: [{ name: "is_alive", status: "pass" }] }] } },
  });
});
