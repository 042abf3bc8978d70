import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chromeProcesses, profileFolders } from "../support/processes.ts";
import { respond, serveSite } from "../support/site.ts";
import { button, click, fill, label, navigate, step, text, visible } from "../support/steps.ts";
import { connect, FINISH, start } from "./mcp-client.ts";
import { BUY, SECRET, SHOP, THANKED } from "./pilot.ts";

test("the SDK's client records a flow, and replays it until the app breaks", async () => {
  const { client, cwd, site, passes, fails } = await connect();
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  expect(names).toEqual(expect.arrayContaining(["start_recording", "click", "finish_recording", "replay"]));

  expect(await passes(start(site.url))).toContain('button "Buy"');
  for (const call of BUY) await passes(call);
  expect(await passes(THANKED)).toContain("The page has not changed");
  expect(JSON.parse(await passes(FINISH))).toMatchObject({ verified: true, action_count: 3 });
  expect(existsSync(join(cwd, "tests/buy.md"))).toBe(true);

  const replay = step("replay", { path: "tests/buy.md" });
  expect(JSON.parse(await passes(replay))).toMatchObject({ name: "buy", status: "pass" });
  expect(site.seen).toEqual(Array(2).fill("order Ada"));

  site.pages["/"] = SHOP.replace("Thanks", "Sorry");
  const failure = JSON.parse(await fails(replay));
  expect(failure).toMatchObject({ status: "fail", errorMessage: expect.stringContaining("Thanks, Ada") });
  expect(failure.details.steps.map((it) => it.passed)).toEqual([true, true, false]);
  expect(failure.evidence).not.toHaveProperty("screenshot");
});

test("each error says what to do, and leaves the server usable", async () => {
  const { cwd, site, passes, fails } = await connect();
  expect(await fails(BUY[0])).toContain("start_recording");
  expect(await fails(step("start_recording", { url: site.url }))).toContain("instruction");
  expect(await fails(start(`file://${cwd}/`))).toContain("http or https");
  expect(await fails(step("replay", { path: "none.md" }))).toContain("none.md");

  await passes(start(site.url));
  expect(await fails(start(site.url))).toContain("discard_recording");
  expect(await fails(step("click"))).toContain("locator");
  expect(await fails(click(button("Buy now")))).toContain('nothing matched button "Buy now"');
  expect(await fails(FINISH)).toContain("wait_until");
  await passes(BUY[0]);
  await passes(step("discard_recording"));
  expect(existsSync(join(cwd, "tests/buy.md"))).toBe(false);
});

test("a secret is masked, and no call takes it to another origin", async () => {
  const { site, passes, fails } = await connect({ ST4CK_SECRET_KEY: SECRET });
  const other = await serveSite({ "/": SHOP });
  expect(await passes(start(site.url))).toContain('["KEY"]');
  await passes(fill(label("Name"), "{{secret.KEY}}"));
  const shown = await passes(click(button("Buy")));
  expect([shown.includes("Thanks"), shown.includes(SECRET), site.seen]).toEqual([true, false, [`order ${SECRET}`]]);
  expect(await fails(navigate(other.url))).toContain("not among the origins");
  await passes(visible(text("Thanks")));
  await passes(FINISH);

  expect(await fails(start(other.url, { name: "other" }))).toContain(`stay on ${site.url}`);
  expect(await fails(step("replay", { path: "tests/buy.md", url: other.url }))).toContain("holds secrets");
  expect(other.requests).toEqual([]);

  expect(await fails(start(site.url))).toContain("give another `name`");
  site.pages["/away"] = respond(302, { location: other.url });
  expect(await fails(start(`${site.url}/away`, { name: "away" }))).toContain(`stay on ${site.url}`);
});

test("Chrome ends when the client closes, and the open recording is discarded", async () => {
  const { client, cwd, tmp, site, passes } = await connect();
  for (const call of [start(site.url), ...BUY, THANKED]) await passes(call);
  expect(chromeProcesses(tmp)).not.toEqual([]);
  await client.close();
  await expect.poll(() => [chromeProcesses(tmp), profileFolders(tmp)]).toEqual([[], []]);
  expect(existsSync(join(cwd, "tests/buy.md"))).toBe(false);
});

test("mocks, downloads and pictures are verified against recorded traffic", async () => {
  const { site, passes } = await connect();
  site.pages["/file"] = respond(200, { "content-disposition": "attachment; filename=a.csv" }, "id 7");
  site.pages["/"] = `<a href=/file>Export</a> <a href=/file download>Keep</a><h1 id=said>Ready</h1>
    <button onclick="fetch('/pay', { method: 'POST' }).then((it) => it.text()).then((it) => said.textContent = it)">Pay</button>`;
  const [heading, download] = [{ by: "css", value: "h1" }, { contains: "id 7" }];
  const calls = [
    ...[start(site.url), step("mock", { url: "**/pay", status: 402, body: "Declined" }), click(button("Pay"))],
    ...["Export", "Keep"].flatMap((value) => [click({ by: "text", value }), step("expect", { download })]),
    step("expect", { locator: heading, text: "Declined", image: "said.png" }),
  ];
  for (const call of calls) await passes(call);
  expect(JSON.parse(await passes(FINISH))).toMatchObject({ verified: true });
  expect(site.requests.filter((path) => path === "/file" || path === "/pay")).toEqual(["/file", "/file"]);
});

test("beside secrets, a model gets neither a mock's body nor a regex", async () => {
  const { site, passes, fails } = await connect({ ST4CK_SECRET_KEY: SECRET });
  await passes(start(site.url));
  await passes(fill(label("Name"), "{{secret.KEY}}"));
  expect(await fails(step("mock", { url: "**/app.js", body: "steal()" }))).toContain("secret");
  expect(await fails(step("expect", { title: { regex: "^a" } }))).toContain("secret");
});
