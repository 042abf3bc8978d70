import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PASSWORD, serveHosted, TOKEN } from "../support/hosted.ts";
import { field } from "../support/markup.ts";
import { CONTINUE, ISO_TIME, verdict } from "../support/recording.ts";
import { block, evaluate, fill, label, report } from "../support/steps.ts";

const as = (role, actions, more) => block(actions, { role, ...more });
const failing = evaluate("'nf: wrong'");

test("a run uses accounts, components and the backend, logs itself, and shows no password or token", async () => {
  const query = { component: "backend", method: "sql", params: { query: "select '{{profile.display}}'" } };
  const signIn = [fill(label("Password"), "{{profile.password}}"), evaluate("console.log(box.value), box.value")];
  const { site, start, calls, argumentsOf, folder } = await serveHosted(
    [
      as("admin", [{ component: "sign-in", params: { remember: true } }, { action: "Look" }]),
      as("admin", [report("'{{profile.email}} {{profile.id}}'")]),
      as("guest", [], { browser_window: 2, properties: { plan: "free" }, profile_id: "wanted" }),
      block([query], { block_type: "backend" }),
    ],
    {
      html: field("Password", "type=password id=box"),
      tools: { resolve_action: () => ({ steps: signIn }), supabase_query: () => [{ echoed: `${TOKEN} ${PASSWORD}` }] },
    },
  );
  const { code, messages, stdout, stderr } = await start(["--branch=main", "--git-sha=abc"]).finish(CONTINUE);

  const ids = { test_case_id: "case-1", execution_id: "run-1" };
  expect(messages).toMatchObject([
    { type: "agentic_pause", ...ids, profile: { id: "admin-1", email: "admin@example.com", role: "admin" } },
    { type: "replay_complete", ...ids, name: "Hosted", status: "passed" },
  ]);
  expect([code, site.seen]).toEqual([0, [`Password=${PASSWORD}`, "admin@example.com admin-1"]]);
  expect(calls[0]).toMatchObject({
    body: { jsonrpc: "2.0", id: expect.any(Number), method: "tools/call" },
    headers: { authorization: `Bearer ${TOKEN}`, accept: "application/json, text/event-stream" },
    name: "get_test_details",
    arguments: { test_case_id: "case-1" },
  });
  expect(argumentsOf("acquire_profile")).toEqual([
    { role: "admin", environment_id: "env-1" },
    { role: "guest", environment_id: "env-1", properties: { plan: "free" }, preferred_profile_id: "wanted" },
  ]);
  expect(
    argumentsOf("release_profile")
      .map(({ profile_id }) => profile_id)
      .sort(),
  ).toEqual(["admin-1", "guest-1"]);
  expect(argumentsOf("resolve_action")).toEqual([
    { component_name: "sign-in", method: "default", params: { remember: true } },
  ]);
  expect(calls.filter(({ path }) => path === "/mcp/dev/")).toMatchObject([
    { name: "supabase_query", arguments: { query: "select 'O''Hara'" } },
  ]);

  const logs = argumentsOf("save_execution_log");
  expect(logs.map(({ status, execution_id }) => [status, execution_id])).toEqual([
    ["running", undefined],
    ["passed", "run-1"],
  ]);
  expect(logs[1].structured_log).toEqual({
    test_case_id: "case-1",
    runner_type: "deterministic",
    base_url: site.url,
    started_at: ISO_TIME,
    finished_at: ISO_TIME,
    status: "passed",
    blocks: messages[1].blocks,
    acquired_profiles: expect.objectContaining({ admin: "admin-1" }),
    branch: "main",
    git_sha: "abc",
  });
  const root = join(folder, ".st4ck/sessions");
  const saved = readdirSync(root).map((name) => readFileSync(join(root, name), "utf8"));
  expect(stdout + stderr + JSON.stringify(logs) + saved).not.toMatch(new RegExp(`sesame|${TOKEN}`));
});

describe("a profile is released, and the run logged as failed, after", () => {
  const refuseGuests = ({ role }) =>
    role === "guest" ? { success: false, error: "All are taken" } : { profile_id: "admin-1" };
  const signal = (name) => async (runner) => {
    await runner.next();
    runner.child.kill(name);
    return runner.exited;
  };

  test.each([
    ["a failed step", block([failing]), (runner) => runner.finish(), 1, "check_failed"],
    ["a refused account", as("guest", []), (runner) => runner.finish(), 1, "mcp_error"],
    ["an abort", block([{ action: "Look" }]), (runner) => runner.finish({ op: "abort" }), 1, "pause_aborted"],
    ["SIGINT", block([{ action: "Look" }]), signal("SIGINT"), 130, "interrupted"],
    ["SIGTERM", block([{ action: "Look" }]), signal("SIGTERM"), 143, "interrupted"],
  ])("%s", async (_cause, second, end, status, errorClass) => {
    const { start, argumentsOf } = await serveHosted([as("admin", []), second], {
      tools: { acquire_profile: refuseGuests },
    });
    const { code, last } = await end(start());
    expect([code, last.blocks.map(verdict)]).toEqual([status, ["passed", errorClass]]);
    expect(argumentsOf("release_profile")).toEqual([{ profile_id: "admin-1" }]);
    expect(argumentsOf("save_execution_log").at(-1)).toMatchObject({
      status: "failed",
      structured_log: { failed_at_block: 1 },
    });
  });

  test("a signal that comes while it is being acquired", async () => {
    const { start, tools, argumentsOf } = await serveHosted([as("admin", [])]);
    const runner = start();
    tools.acquire_profile = async () => {
      runner.child.kill("SIGTERM");
      await new Promise((resolve) => setTimeout(resolve, 200));
      return { profile_id: "late" };
    };
    expect([(await runner.exited).code, argumentsOf("release_profile")]).toEqual([143, [{ profile_id: "late" }]]);
    expect(argumentsOf("save_execution_log").at(-1).status).toBe("failed");
  });

  test("the parent stops reading", async () => {
    const { start, argumentsOf } = await serveHosted([as("admin", [{ action: "Look" }])]);
    const runner = start();
    await runner.next();
    runner.child.stdout.destroy();
    await runner.finish({ op: "url" });
    expect(argumentsOf("release_profile")).toEqual([{ profile_id: "admin-1" }]);
    expect(argumentsOf("save_execution_log").at(-1).status).toBe("failed");
  });
});

test("a final log that cannot be saved exits 1, and the profile is still released", async () => {
  const save_execution_log = ({ status }) =>
    status === "running" ? { execution_id: "run-1" } : { error: "Disk full" };
  const { start, argumentsOf } = await serveHosted([as("admin", [])], { tools: { save_execution_log } });
  const { code, stderr } = await start().finish();
  expect([code, stderr, argumentsOf("release_profile").length]).toEqual([1, expect.stringContaining("Disk full"), 1]);
});

test("--mode authoring saves no log, and a test with no account asks for no environment", async () => {
  const query = { component: "backend", method: "query", params: { query: "select 1" } };
  const { start, calls, service } = await serveHosted([block([query], { block_type: "backend" })], {
    tools: { supabase_query: () => [] },
  });
  const { code } = await start(["--mode=authoring"], { env: { ST4CK_MCP_DATA_URL: `${service.url}/data` } }).finish();
  expect([code, calls.map(({ name, path }) => `${path} ${name}`)]).toEqual([
    0,
    ["/mcp/v3/ get_test_details", "/data supabase_query"],
  ]);
});

test("the environment is the one named, else the test's, else the one at the base address", async () => {
  const { site, start, tools, argumentsOf } = await serveHosted([]);
  tools.get_test_environments = () =>
    ["first", "named", "own", "here"].map((name) => ({
      id: `${name}-id`,
      name,
      base_url: `${site.url}/${name === "here" ? "" : name}`,
    }));
  for (const [args, environment_id] of [[["--env=named"], "own-id"], [[], "own-id"], [[]]]) {
    tools.get_test_details = () => ({ scenario_blocks: [as("admin", [])], environment_id });
    await start(args).finish();
  }
  expect(argumentsOf("acquire_profile").map((call) => call.environment_id)).toEqual(["named-id", "own-id", "here-id"]);
  expect((await start(["--environment=absent"]).finish()).last.error).toMatchObject({ class: "usage_error" });
});

test("--continue keeps the blocks that passed, and takes up the same account and its state", async () => {
  const blocks = [as("admin", [evaluate("document.cookie = 'id=1'"), report("'first'")]), as("admin", [failing])];
  const { site, start, tools, argumentsOf } = await serveHosted(blocks, { pages: { "/entry": "" } });
  const before = await start().finish();
  tools.get_execution_log = () => ({ structured_log: argumentsOf("save_execution_log")[1].structured_log });
  blocks[1] = as("admin", [report("location.pathname + ' ' + document.cookie")], { entry_url: "/entry" });

  const { code, last } = await start(["--continue=run-1", "--from-block=1"]).finish();

  expect([before.code, code, site.seen]).toEqual([1, 0, ["first", "/entry id=1"]]);
  expect(last.blocks[0]).toEqual(before.last.blocks[0]);
  expect(argumentsOf("get_execution_log")).toEqual([{ execution_id: "run-1" }]);
  expect(argumentsOf("acquire_profile")[1].preferred_profile_id).toBe("admin-1");
  expect((await start(["--from-block=2"]).finish()).last.error).toMatchObject({ class: "usage_error" });
});

test("--continue with --from-block fails when an earlier block never ran", async () => {
  const { site, start, argumentsOf, folder } = await serveHosted(
    [block([report("'first'")]), block([report("'second'")])],
    {
      tools: { get_execution_log: () => ({ structured_log: { blocks: [] } }) },
    },
  );
  const { code, last } = await start(["--continue=run-1", "--from-block=1", "--reporter=junit=out.xml"]).finish();
  expect([code, last.status, site.seen]).toEqual([1, "failed", ["second"]]);
  expect(readFileSync(join(folder, "out.xml"), "utf8")).toContain('failures="1"');
  expect(argumentsOf("save_execution_log").at(-1).status).toBe("failed");
});

test("saved state is private, and is loaded only on request, while it is fresh and whole", async () => {
  const steps = [
    report("[document.cookie, localStorage.mark]"),
    evaluate("document.cookie = localStorage.mark = 'a=1'"),
  ];
  const { site, start, folder } = await serveHosted([as("admin", steps)]);
  const root = join(folder, "states");
  const run = (mode, env) =>
    start([`--browser-mode=${mode}`], { env: { ST4CK_STORAGE_STATE_ROOT: root, ...env } }).finish();

  await run("fresh");
  const [file, ...others] = readdirSync(root)
    .filter((name) => name !== ".gitignore")
    .map((name) => join(root, name));
  expect([statSync(file).mode & 0o777, others, readFileSync(join(root, ".gitignore"), "utf8").trim()]).toEqual([
    0o600,
    [],
    "*",
  ]);
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({
    cookies: [{ name: "a", value: "1" }],
    origins: [{ origin: site.url, localStorage: [{ name: "mark", value: "a=1" }] }],
  });
  await run("rehydrate");
  await run("fresh");
  await run("rehydrate", { ST4CK_STORAGE_STATE_TTL_MS: "1" });
  writeFileSync(file, "{");
  await run("rehydrate");
  expect(site.seen).toEqual([",", "a=1,a=1", ",", ",", ","]);
});
