// Records a sign-in and a purchase in the example shop, replays the saved file, then checks the cookie banner.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { binOf } from "./bins.mjs";
import { COMMANDS, INSTRUCTION } from "./purchase.mjs";
import { startRunner } from "./runner-process.mjs";
import { serveShop } from "./server.mjs";

const shop = await serveShop();
try {
  // The folder is kept, so that the recording can be read afterwards.
  const file = join(mkdtempSync(join(tmpdir(), "example-shop-")), "purchase.md");
  console.log(`Example shop at ${shop.url}`);
  await timed(`Recording "${INSTRUCTION}"`, "Recorded", () => record(file));
  await timed("Replaying the file in a fresh Chrome", "Replayed", () => replay(file));
  if (shop.orders.length !== 2) throw new Error(`the shop took ${shop.orders.length} orders instead of 2`);
  console.log(`\nThe shop took 2 orders, one from each run. The test is in ${file}`);
  await checkCookieBanner();
} catch (error) {
  console.error(`\nThe demo failed: ${error.message}`);
  process.exitCode = 1;
} finally {
  shop.close();
}

async function record(file) {
  const runner = startRunner(["record", shop.url, "--instruction", INSTRUCTION, "--out", file, "--headless"]);
  try {
    await runner.receive(); // `agentic_pause`: the page has loaded and the runner is listening.
    for (const command of COMMANDS) {
      runner.send(command);
      showStep(command, await runner.receive());
    }
    runner.send({ op: "continue" });
    await runner.receive(); // `record_complete`
  } catch (error) {
    runner.send({ op: "abort", reason: error.message });
    await runner.end();
    throw error;
  }
  if ((await runner.end()) !== 0) throw new Error("the recording was not saved");
}

async function replay(file) {
  const runner = startRunner(["run", "--test-file", file, "--headless"]);
  const { blocks } = await runner.receive(); // `replay_complete`
  const status = await runner.end();
  for (const [index, result] of blocks[0].actions.entries()) showStep(COMMANDS[index], result);
  if (status !== 0) throw new Error(blocks[0].error?.detail ?? "the replay did not pass");
}

async function checkCookieBanner() {
  const args = ["run", "--url", shop.url];
  console.log(`\nChecking the cookie banner, in examples/cookie-banner: runners ${args.join(" ")}`);
  const cwd = join(import.meta.dirname, "../cookie-banner");
  const [status] = await once(spawn(process.execPath, [binOf("runners"), ...args], { cwd, stdio: "inherit" }), "close");
  if (status !== 0) throw new Error("the cookie banner check did not pass");
}

async function timed(heading, verb, work) {
  console.log(`\n${heading}`);
  const start = performance.now();
  await work();
  const seconds = ((performance.now() - start) / 1000).toFixed(2);
  console.log(`${verb} ${COMMANDS.length} steps in ${seconds} s, from starting Chrome to closing it.`);
}

/** Prints a step with its time, and throws if it failed. */
function showStep(command, result) {
  const { locator, key, url } = command.args ?? command;
  const subject = locator?.options?.name ?? locator?.value ?? key ?? url ?? "the order's total";
  const elapsed = String(Date.parse(result.completed_at) - Date.parse(result.started_at));
  const mark = result.status === "passed" ? "✓" : "✗";
  console.log(`  ${mark} ${command.op.padEnd(11)} ${subject.padEnd(30)} ${elapsed.padStart(5)} ms`);
  if (result.error) throw new Error(result.error.detail);
}
