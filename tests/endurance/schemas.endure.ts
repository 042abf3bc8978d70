import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serveNoop, TOKEN } from "./support.ts";

const CHECKS = [
  "not_a_server_error",
  "status_code_conformance",
  "content_type_conformance",
  "response_headers_conformance",
  "response_schema_conformance",
  "negative_data_rejection",
];

const CONFIG = `export default { monitors: [{ name: "yearly", runner: "noop", cron: "0 0 1 1 *" }] }`;

test.each(["runner", "orchestrator"])("the %s API keeps to its OpenAPI document", async (api) => {
  const { url, cwd, send } = await serveNoop({ files: { "runners.config.mjs": CONFIG } });
  const { servers } = await (await send(`/api/${api}/spec.json`)).json();
  expect(servers.map((server) => new URL(server.url, url).origin)).toEqual([url]);
  const args = [
    ["run", `${url}/api/${api}/spec.json`],
    ["--header", `Authorization: Bearer ${TOKEN}`],
    ["--checks", CHECKS.join(",")],
    ["--max-examples", process.env.EXAMPLES ?? "50"],
    // The largest submission is slow to validate on busy cores.
    ["--request-timeout", "60"],
    ["--seed", "1", "--no-shrink", "--max-redirects", "0"],
  ].flat();
  const env = {
    ...process.env,
    SCHEMATHESIS_HOOKS: join(import.meta.dirname, "hooks.py"),
    PYTHONDONTWRITEBYTECODE: "1",
  };
  const child = spawn("schemathesis", args, { cwd, env, stdio: "inherit" });
  onTestFinished(() => void child.kill());
  const [code] = await once(child, "exit").catch((cause) => {
    throw new Error("This part needs schemathesis on the PATH: pipx install schemathesis", { cause });
  });
  expect(code).toBe(0);
  expect((await send("/health")).status).toBe(200);
});
