import { expect, test } from "vitest";
import { expectAccessible } from "../support/accessibility.ts";
import { printedUrl, project, startCli } from "../support/projects.ts";
import { dashboard, newPage, TOKEN } from "./harness.ts";

test("a wrong or unusable token is explained, and the right one then works", async () => {
  const { address, page } = await dashboard();
  const problem = () => page.getByRole("alert").innerText();
  async function signIn(token) {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  }

  await page.goto(`${address}?view=monitors#token=${encodeURIComponent("ключ")}`);
  await expect.poll(problem).toContain("Character 1 of that token, U+043A, is invisible or not Latin");
  await page.reload();
  await signIn(`${TOKEN}\u200b`);
  await expect.poll(problem).toContain("Character 13 of that token, U+200B");
  await signIn("wrong");
  await expect.poll(problem).toBe("That token was refused.");
  await expectAccessible(page);

  await signIn(` ${TOKEN} `);
  await page.getByText("No monitors yet").waitFor();
  await page.reload();
  await page.getByText("No monitors yet").waitFor();
  await expectAccessible(page);
});

test("the address that `runners serve` prints signs in", async () => {
  const server = startCli(project(), ["serve", "--port", "0", "--store", ":memory:"]);
  const url = await printedUrl(server);
  const page = await newPage(url);
  await page.goto(`${url}/api/orchestrator/ui`);
  await page.getByLabel("Token").waitFor();
  await page.goto(server.output.stdout.match(/Dashboard: (.+)/)[1]);
  await page.getByText("No runs yet").waitFor();
  expect(page.url()).toBe(`${url}/api/orchestrator/ui`);
});
