import { join } from "node:path";
import { findBrowser } from "@runner-kit/native";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { freePort } from "../support/postgres.mjs";
import { printedUrl, startNode } from "../support/projects.ts";

test("the chat's approval survives a kill -9, and its refund is paid once", async () => {
  const env = { PORT: await freePort(), CHAT_DB: join(tempFolder(), "chat.db") };
  const start = () => startNode(join(import.meta.dirname, "../../examples/chat"), ["server.mjs"], env);
  const browser = await chromium.launch({ executablePath: findBrowser(true) });
  onTestFinished(() => browser.close());
  const [page, first] = [await browser.newPage(), start()];
  await page.goto(await printedUrl(first));
  await page.getByLabel("Message").fill("Refund 30 euros on order 1001");
  await page.getByRole("button", { name: "Send" }).click();
  await page.getByText("Refund 30 euros on order 1001?").waitFor();

  first.child.kill("SIGKILL");
  await first.exited;
  const second = start();
  await printedUrl(second);
  await page.reload();
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByText("The money is on its way.").waitFor();
  const regenerated = page.waitForEvent("requestfinished");
  await page.getByRole("button", { name: "Regenerate" }).click();
  await regenerated;
  await page.reload();
  await expect
    .poll(() => page.locator("p").allTextContents())
    .toEqual(["Refund 30 euros on order 1001", "Refunded 30 euros on order 1001", "The money is on its way."]);
  expect((first.output.stdout + second.output.stdout).match(/Refunded.*/g)).toEqual([
    "Refunded 30 euros on order 1001",
  ]);
});
