// An agent records a purchase once. The file then runs in two regions, survives a redesign and becomes a monitor.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ACCOUNT } from "./catalogue.mjs";
import { run, serve, stopAll } from "./commands.mjs";
import { watchOutage } from "./monitor.mjs";
import { CALLS, INSTRUCTION } from "./purchase.mjs";
import { serveScriptedModel } from "./scripted-model.mjs";
import { serveShop } from "./server.mjs";

const [shop, model] = await Promise.all([serveShop(), serveScriptedModel(CALLS)]);
// The folder is kept, so that the recording and the reports can be read afterwards.
const folder = mkdtempSync(join(tmpdir(), "example-shop-"));
const project = { cwd: folder, env: { ST4CK_SECRET_PASSWORD: ACCOUNT.password, RUNNERS_TOKEN: randomUUID() } };
process.on("exit", stopAll);
process.on("SIGTERM", () => process.exit(143));

try {
  console.log(`The example shop is at ${shop.url}.`);
  console.log("The model in this demo is scripted: a local server that makes fixed tool calls. All else is real.");

  await chapter(
    "1. An agent records a sign-in and a purchase. It is given the password's name, not its value.",
    record,
  );
  project.env.PLAYWRIGHT_RUNNERS = await serveRegions();
  const orchestrator = await serve(project);
  await chapter("2. The file runs through the orchestrator in two regions.", () => check(orchestrator, "passed", 0));

  shop.release.isRedesigned = true;
  await chapter('3. The markup changes: "Address" becomes "Ship to". The check heals.', async () => {
    await check(orchestrator, "healed", 0);
    await showHeals(orchestrator);
  });

  shop.release.isCheckoutBroken = true;
  // The last step waits for as long as it may, so this run gets less than the default 30 s.
  await chapter("4. Checkout breaks. The order gets a 500, and the step that sent it fails.", () =>
    check(orchestrator, "failed", 1, ["--timeout", "15000"]),
  );

  console.log("\n5. A check can also be code, as this one of the cookie banner in examples/cookie-banner is.");
  const cwd = join(import.meta.dirname, "../cookie-banner");
  const { status } = await run(["runners", "run", "--url", shop.url], { cwd });
  if (status !== 0) throw new Error("the cookie banner check did not pass");

  console.log("\n6. The recording becomes a monitor, while checkout is still broken.");
  const dashboard = await watchOutage(shop, project);

  console.log(`\nThe recording:                  ${join(folder, "tests/purchase.md")}`);
  console.log(`What the model was sent:        ${join(folder, "model-requests.json")}`);
  console.log(`The failure and its screenshot: ${join(folder, "failed.html")}`);
  if (process.stdin.isTTY) {
    console.log(`The monitor's dashboard:        ${dashboard}\n\nThe monitor goes on until you press Enter.`);
    await once(process.stdin, "data");
    process.stdin.pause();
  } else console.log("Run this in a terminal, and it stays up for you to open the monitor's dashboard.");
} catch (error) {
  console.error(`\nThe demo failed: ${error.message}`);
  process.exitCode = 1;
} finally {
  stopAll();
  shop.close();
  model.close();
}

async function chapter(heading, work) {
  console.log(`\n${heading}`);
  const [calls, orders] = [model.requests.length, shop.orders.length];
  await work();
  console.log(`Model calls: ${model.requests.length - calls}. Orders placed: ${shop.orders.length - orders}.`);
}

async function record() {
  const task = ["record", shop.url, "--instruction", INSTRUCTION, "--name", "purchase", "--headless"];
  const agent = ["--agent", "scripted/shopper", "--agent-url", model.url];
  const { status, stdout } = await run(["st4ck-runner", ...task, ...agent], { ...project, captures: true });
  writeFileSync(join(folder, "model-requests.json"), JSON.stringify(model.requests, null, 2));
  if (status !== 0 || !JSON.parse(stdout.trim().split("\n").at(-1)).verified) {
    throw new Error(`the recording was not verified: ${stdout}`);
  }
  console.log("Saved tests/purchase.md, and verified it against its own traffic, with no second order.");
}

/** Starts a server for each region, on this machine. Gives their addresses as JSON. */
async function serveRegions() {
  const serveAs = (region) => serve({ cwd: folder, env: { ...project.env, RUNNER_REGION: region } });
  const [eu, us] = await Promise.all(["eu", "us"].map(serveAs));
  return JSON.stringify({ eu: `${eu}/api/runner`, us: `${us}/api/runner` });
}

async function check(orchestrator, reportName, expectedStatus, flags = []) {
  const remote = ["--remote", orchestrator, "--region", "eu,us", "--reporter", `html=${reportName}.html`];
  const { status } = await run(["runners", "run", ...remote, ...flags], project);
  if (status !== expectedStatus) throw new Error(`the check exited with ${status} instead of ${expectedStatus}`);
}

async function showHeals(orchestrator) {
  const headers = { authorization: `Bearer ${project.env.RUNNERS_TOKEN}` };
  const get = async (path) => (await fetch(`${orchestrator}/api/orchestrator${path}`, { headers })).json();
  const { runs } = await get("?limit=1");
  for (const { region, results } of (await get(`/${runs[0].runId}`)).jobs) {
    const { heal } = results[0].details.steps.find((step) => step.heal);
    console.log(`Healed in ${region}: ${heal.from} → ${heal.to}`);
  }
}
