import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { recorded } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { button, click, evaluate, navigate, step, text, visible } from "../support/steps.ts";

const mock = (url, more) => step("mock", { url, ...more });
const html = `<script>const ask = (...request) => fetch(...request).then(
  async (it) => saw([it.status, it.headers.get("content-type").split(";")[0], await it.text()].join(" ")),
  () => saw("failed"));
const far = "OTHER/price"</script>`;
const pages = { "/price": (_, response) => response.writeHead(200, { "content-type": "text/csv" }).end("real") };
const ASK = evaluate("ask('/price')");

replayCase("the latest mock that matches answers, on later pages too", {
  html,
  pages,
  steps: [
    ...[mock("**/price", { method: "post", body: "posted" }), ASK],
    ...[mock("**/price", { body: { sum: 9 } }), navigate("/"), ASK],
    ...[mock("/price", { status: 599, body: "down" }), ASK, mock("/price", { abort: true }), ASK],
  ],
  seen: ["200 text/csv real", '200 application/json {"sum":9}', "599 text/plain down", "failed"],
});

replayCase("a mock of another origin can be read, preflight and all", {
  html,
  steps: [
    mock("**/price", { method: "PUT", body: "nine" }),
    evaluate("ask(far, { method: 'PUT', credentials: 'include', headers: { 'x-key': '1' } })"),
  ],
  seen: ["200 text/plain nine"],
});

replayCase("a mock that holds a secret answers for the page's origin alone", {
  html,
  env: { ST4CK_SECRET_TOKEN: "open-sesame" },
  steps: [mock("**/price", { body: "{{secret.TOKEN}}" }), ASK, evaluate("ask(far)")],
  seen: ["200 text/plain open-sesame", "failed"],
});

test("a mocked failure is no fault of a step that was recorded with success", async () => {
  const page = `<button onclick="fetch('/save', { method: 'POST' }).then(() => document.body.append('Over'))">Save</button>`;
  const steps = [mock("**/save"), click(button("Save")), visible(text("Over"))];
  const { site, file, replay } = await recorded(page, steps);
  writeFileSync(file, readFileSync(file, "utf8").replace(/"url": ?"\*\*\/save"/, '$&, "status": 500'));
  const { code, last } = await replay();
  expect([code, last.blocks[0].network_failures.length]).toEqual([0, 1]);
  expect(site.requests).not.toContain("/save");
});
