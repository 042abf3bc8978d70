import { createOrchestratorHandler } from "runners/orchestrator";
import { expect, test } from "vitest";
import { client, soon } from "../orchestrator/harness.ts";
import { cli, printedUrl, project, startCli } from "../support/projects.ts";
import { runnerSource } from "../support/runners-api.ts";
import { channel, monitorOf } from "./harness.ts";

const GOOD = { name: "a", runner: "up", every: "5m" };
const second = (changes) => ({ monitors: [GOOD, { ...GOOD, name: "b", ...changes }] });

test.each([
  ["monitors[1].name", second({ name: "a" })],
  ["monitors[1].every", second({ every: "often" })],
  ["monitors[1].every", second({ every: "500ms" })],
  ["monitors[1].every", second({ every: undefined })],
  ["monitors[1].cron", second({ cron: "* * * * *" })],
  ["monitors[1].cron", second({ every: undefined, cron: "61 * * * *" })],
  ["monitors[1].cron", second({ every: undefined, cron: "0 0 30 2 *" })],
  ["monitors[1].timezone", second({ every: undefined, cron: "0 3 * * *", timezone: "Mars/Base" })],
  ["monitors[1].regions", second({ regions: ["mars"] })],
  ["monitors[1].quorum", second({ quorum: 2 })],
  ["monitors[1].url", second({ url: "shop" })],
  ["monitors[1].region", second({ region: "eu" })],
  ["alerts[0]", { alerts: [{ slack: undefined }] }],
  ["alerts[0].webhook", { alerts: [{ webhook: "hook" }] }],
  ["alerts[0].secret", { alerts: [{ webhook: "http://127.0.0.1/", secret: "not base64" }] }],
  ["alerts[0].smtp: RUNNERS_SMTP_URL", { alerts: [{ email: "ops@example.com" }] }],
  ["alerts[0].email", { alerts: [{ email: "ops", smtp: "smtp://127.0.0.1" }] }],
  ["evidenceDays", { evidenceDays: 0 }],
])("a bad %s is named", (key, options) => {
  expect(() => createOrchestratorHandler({ store: ":memory:", ...options })).toThrow(key);
});

const withConfig = (config) =>
  project({
    "runners/checks.ts": runnerSource("up") + runnerSource("down", `return { status: "fail" }`),
    "runners.config.ts": `import { defineConfig } from "runners/config";
      export default defineConfig(${JSON.stringify(config)});`,
  });

test("`runners serve` keeps the config's monitors, and links its alerts to itself", async () => {
  const hook = await channel();
  const monitors = [{ name: "shop", runner: "down", every: "1s" }];
  const root = withConfig({ monitors, alerts: [{ webhook: hook.url }], retentionDays: 3, url: "http://127.0.0.1/a" });
  const url = await printedUrl(startCli(root, ["serve", "--port", "0"], { RUNNERS_TOKEN: "secret" }));
  await soon(hook.types).toEqual(["down"]);
  expect(hook.taken[0].url).toContain(`${url}/api/orchestrator/ui?run=`);
  expect((await monitorOf(client(url, "secret"), "shop").get()).url).toBe("http://127.0.0.1/a");

  const metrics = await (await fetch(`${url}/metrics`, { headers: { authorization: "Bearer secret" } })).text();
  expect(metrics).toContain('runners_monitor_state{monitor="shop",state="down"} 1');
  expect(metrics).toContain('runners_monitor_duration_seconds{monitor="shop",region="local"}');
  for (const path of ["/", "/ui/", "/api/orchestrator/ui/"])
    expect((await fetch(`${url}${path}?view=runs`)).url).toBe(`${url}/api/orchestrator/ui?view=runs`);
});

test("a monitor with no runner stops `serve`, and an unset channel does not stop `run`", async () => {
  const served = await cli(withConfig({ monitors: [{ ...GOOD, runner: "upp" }] }), ["serve", "--port", "0"]);
  expect(served).toMatchObject({ code: 2, stderr: expect.stringMatching(/monitors\[0\]\.runner.*"upp".*up/) });
  expect((await cli(withConfig({ alerts: [{}] }), ["run", "up"])).code).toBe(0);
});

test("a region leaves the monitors to its orchestrator", async () => {
  const root = withConfig({ monitors: [GOOD], alerts: [{}] });
  const server = startCli(root, ["serve", "--port", "0", "--region", "eu"], { RUNNERS_TOKEN: "secret" });
  expect((await client(await printedUrl(server), "secret").send("/monitors")).body.monitors).toEqual([]);
  expect(server.output.stderr).toContain("--monitors");
});
