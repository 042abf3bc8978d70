import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ACCOUNT } from "../../examples/shop/catalogue.mjs";
import { COMMANDS } from "../../examples/shop/purchase.mjs";
import { serveShop } from "../../examples/shop/server.mjs";
import { tempFolder } from "../support/folders.ts";

const DEMO = fileURLToPath(new URL("../../examples/shop/demo.mjs", import.meta.url));

function runDemo(env = {}) {
  return promisify(execFile)(process.execPath, [DEMO], { env: { ...process.env, TMPDIR: tempFolder(), ...env } });
}

test("the demo records a purchase, replays it and checks the cookie banner", async () => {
  const { stdout } = await runDemo();
  expect(stdout.match(/✓ .* \d+ ms$/gm)).toHaveLength(2 * COMMANDS.length);
  expect(stdout).toContain("The shop took 2 orders");
  expect(stdout).toMatch(/✓ cookie_banner.*All runners passed \(1\/1\)\n$/s);
  expect(stdout).not.toContain(ACCOUNT.password);
});

test("the demo fails, and says why, when the runner does", async () => {
  const failure = { code: 1, stderr: expect.stringContaining("/nonexistent/chrome") };
  await expect(runDemo({ CHROME_PATH: "/nonexistent/chrome" })).rejects.toMatchObject(failure);
});

test("the shop turns away a wrong password and escapes what was typed", async () => {
  const shop = await serveShop();
  onTestFinished(shop.close);
  const body = new URLSearchParams({ email: '"><b>bold', password: "wrong" });
  const response = await fetch(`${shop.url}/sign-in`, { method: "POST", body });
  expect([response.status, response.headers.has("set-cookie")]).toEqual([422, false]);
  expect(await response.text()).toContain("&#34;&#62;&#60;b&#62;bold");
});
