import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { serveShop } from "../../examples/shop/server.mjs";
import { tempFolder } from "../support/folders.ts";

const DEMO = fileURLToPath(new URL("../../examples/shop/demo.mjs", import.meta.url));

// The whole demo runs in tests/browser-agent/story.test.ts.
test("the demo fails, and says why, when the runner does", async () => {
  const failure = { code: 1, stderr: expect.stringContaining("/nonexistent/chrome") };
  const env = { ...process.env, TMPDIR: tempFolder(), CHROME_PATH: "/nonexistent/chrome" };
  await expect(promisify(execFile)(process.execPath, [DEMO], { env })).rejects.toMatchObject(failure);
});

test("the shop turns away a wrong password and escapes what was typed", async () => {
  const shop = await serveShop();
  onTestFinished(shop.close);
  const body = new URLSearchParams({ email: '"><b>bold', password: "wrong" });
  const response = await fetch(`${shop.url}/sign-in`, { method: "POST", body });
  expect([response.status, response.headers.has("set-cookie")]).toEqual([422, false]);
  expect(await response.text()).toContain("&#34;&#62;&#60;b&#62;bold");
});
