import { expect, test } from "vitest";
import { cli, printedUrl, project, runJson, startCli } from "../support/projects.ts";
import { ECHO, runnerSource } from "../support/runners-api.ts";
import { closedAddress } from "../support/site.ts";
import { client, jobsOf, region, scriptedRegion, soon } from "./harness.ts";

// With a line end, as a token read from a file has.
const TOKEN = { RUNNERS_TOKEN: "secret\n" };

/** `runners serve`, with the regions `eu`, `us`, `down` and `stuck`. */
async function serve(files) {
  const [healthy, stuck] = [await region({ token: "secret" }), await scriptedRegion(() => {})];
  const regions = { eu: healthy, us: healthy, down: await closedAddress(), stuck: stuck.url };
  const root = project(files);
  const env = { ...TOKEN, PLAYWRIGHT_RUNNERS: JSON.stringify(regions) };
  const url = await printedUrl(startCli(root, ["serve", "--port", "0", "--store", ":memory:"], env));
  return { root, url, stuck, api: client(url, "secret") };
}

test("`run --remote` prints a runner-by-region table, and exits as a local run does", async () => {
  const { root, url, api } = await serve();
  const run = (args, env = TOKEN) => cli(root, ["run", "--remote", url, ...args.split(" ")], env);
  const [passed, failed, outage] = await Promise.all(
    ["eu,us echo counts", "eu echo fails", "eu,down echo"].map((args) => run(`--region ${args}`)),
  );
  const cells = ({ stdout }) =>
    stdout
      .replace(/ \d+ms/g, "")
      .trimEnd()
      .split("\n")
      .map((line) => line.split(/ {2,}/));

  expect(cells(passed)).toEqual([
    ["Runner", "eu", "us"],
    ["echo", "✓ pass", "✓ pass"],
    ["counts", "✓ pass", "✓ pass"],
    [""],
    ["✓ All runners passed (4/4)"],
  ]);
  expect(await api.ids()).toContain(passed.stderr.match(/run_\S+/)[0]);
  expect(failed.stdout).toMatch(/fails +✗ fail.*✗ Some runners failed \(1\/2\)\n$/s);
  expect(outage.stdout).toMatch(/✓ pass.*✗ error.*echo in down: .*unreachable.*✗ Some runners errored \(1\/2\)\n$/s);
  expect([passed.code, failed.code, outage.code]).toEqual([0, 1, 1]);

  for (const [args, reason, env] of [
    ["--region mars echo", /mars.*eu, us/],
    ["absent", /absent/],
    ["--region eu --retries 11 echo", /retries/],
    ["--region eu echo", /UNAUTHORIZED/, {}],
    [`--remote ${await closedAddress()} echo`, /unreachable/],
    ["--remote nowhere echo", /remote/],
  ]) {
    expect
      .soft(await run(args, env), args)
      .toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(reason) });
  }
  expect(await api.ids()).toHaveLength(3);
});

test("`run --remote` takes the config, local mode, `--workers` and `--timeout`", async () => {
  const { root, url, stuck } = await serve({
    "runners/own.ts": `export const own = ${ECHO};`,
    "runners.config.ts": `export default { runners: [{ name: "own", input: { size: 2 } }] };`,
  });
  const local = await runJson(root, ["--remote", `${url}/api/orchestrator/`, "--url", url], TOKEN);
  expect(local).toMatchObject({ code: 0, runId: expect.stringMatching(/^run_/) });
  expect(local.results).toMatchObject([{ name: "own", details: { input: { size: 2, url } } }]);

  const args = ["--remote", url, "--region", "eu,stuck,us", "--workers", "1", "--timeout", "600", "echo", "fails"];
  const { code, results } = await runJson(root, args, TOKEN);
  expect(code).toBe(1);
  expect(results.map(({ name, region, status }) => `${name} ${region} ${status}`)).toEqual([
    ...["echo eu pass", "echo stuck error", "echo us error"],
    ...["fails eu fail", "fails stuck error", "fails us error"],
  ]);
  expect(stuck.calls[0].body.timeout).toBeLessThanOrEqual(1200);
});

test("`serve` has an open health route, and metrics behind the token", async () => {
  const { url, api, stuck } = await serve({ "runners/own.ts": runnerSource("own") });
  const health = await fetch(`${url}/health`);
  expect([health.status, await health.json()]).toEqual([200, { status: "ok" }]);
  expect((await fetch(`${url}/metrics`)).status).toBe(401);
  async function metrics() {
    const response = await fetch(`${url}/metrics`, { headers: { authorization: "Bearer secret" } });
    expect(response.headers.get("content-type")).toContain("text/plain; version=0.0.4");
    return Object.fromEntries((await response.text()).split("\n").map((line) => line.split(" ")));
  }

  await api.run({ runners: jobsOf(1, "own") });
  const id = await api.submit({ mode: "remote", runners: [...jobsOf(2, "echo"), ...jobsOf(7, "echo", "stuck")] });
  await soon(async () => [stuck.calls.length, (await api.status(id)).completedJobs]).toEqual([4, 2]);
  expect(await metrics()).toMatchObject({
    'runners_queue_depth{region="stuck"}': "3",
    'runners_jobs{state="queued"}': "3",
    'runners_jobs{state="running"}': "4",
    'runners_jobs{state="completed"}': "3",
    'runners_job_duration_seconds_count{region="eu"}': "2",
    'runners_job_duration_seconds_count{region="local"}': "1",
  });
  await api.cancel(id);
  expect(await metrics()).toMatchObject({
    'runners_queue_depth{region="stuck"}': "0",
    'runners_jobs{state="running"}': "0",
    'runners_jobs{state="failed"}': "7",
  });
});

test("`serve` exits with 2 when its store cannot be opened", async () => {
  const root = project();
  const { code, stderr } = await cli(root, ["serve", "--port", "0", "--store", root]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("`store`")]);
});
