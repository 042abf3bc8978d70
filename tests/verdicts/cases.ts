// Records steps on one page, replays them on another, and judges by what reached the app.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { CONTINUE, startRecording } from "../support/recording.ts";
import { runRunner } from "../support/runner.ts";
import { command } from "../support/steps.ts";

/** A button that tells `site.seen` of a click by a GET, so that the report is no write of the app's. */
export const key = (caption, attributes = "", tag = caption) =>
  `<button ${attributes} onclick="hit('${tag}')">${caption}</button>`;

export const form = (name, inside) => `<form method=post action=/do/${name}>${inside}</form>`;

/** Script that writes to the app. */
export const post = (name, query = "") => `fetch('/do/${name}${query}',{method:'POST'})`;

/** Runs `code` once a slow request has come back. */
export const afterRequest = (ms, code) =>
  `<script>addEventListener("load", () => fetch("/data?delay=${ms}").then(() => { ${code} }))</script>`;

const HIT = `<script>function hit(tag) {
  const request = new XMLHttpRequest();
  request.open("GET", "/hit?" + encodeURIComponent(tag), false);
  request.send();
}</script>`;

/** Pages for `/hit` and for each `/do/NAME` that the markup mentions, which answers with its status in `statuses`. */
function appPages(site, markup, statuses) {
  const note = (what, status) => (request, response) => {
    site.seen.push(what(request));
    if (status === "reset") return response.destroy();
    response.writeHead(status, { "content-type": "text/html" }).end(status < 400 ? "<p>Done</p>" : "<p>Sorry</p>");
  };
  const names = [...markup.matchAll(/\/do\/([\w/]+)/g)].map(([, name]) => name);
  return {
    "/data": "",
    "/hit": note(({ url }) => decodeURIComponent(url.split("?")[1]), 200),
    ...Object.fromEntries(names.map((name) => [`/do/${name}`, note(() => name, statuses[name] ?? 200)])),
  };
}

/** Records `steps` on `before`, `pace` ms apart, and then serves `after`. */
export async function recordThenChange({ before, after = before, steps, pace = 0, statuses = {}, ...changed }) {
  const { site, runner, file } = await startRecording(HIT + before, { pages: { "/data": "" } });
  Object.assign(site.pages, appPages(site, before, statuses), changed.pages);
  for (const step of steps) {
    await sleep(pace);
    expect(await runner.ask(command(step))).toMatchObject({ status: "passed" });
  }
  await sleep(pace);
  expect((await runner.finish(CONTINUE)).code).toBe(0);
  const pages = appPages(site, after, changed.laterStatuses ?? statuses);
  Object.assign(site.pages, { "/": HIT + after }, pages, changed.laterPages);
  site.seen.length = 0;
  const limit = ["--timeout-ms", pace ? "4000" : "2000"];
  return { site, file, replay: (...args) => runRunner(["run", "--test-file", file, "--headless", ...limit, ...args]) };
}

/** The replay must pass, with `seen` and nothing else reaching the app. */
export function passes(name, { seen = [], healed = expect.any(Number), ...flow }) {
  test(name, async () => {
    const { site, replay } = await recordThenChange(flow);
    const { last } = await replay();
    expect({ error: last.blocks[0].error, seen: site.seen, healed: last.healed }).toEqual({ seen, healed });
  });
}

/** The replay must fail for the reason in `why`. */
export function fails(name, why, { seen = [], ...flow }) {
  test(name, async () => {
    const { site, replay } = await recordThenChange(flow);
    const { code, last } = await replay();
    expect([code, site.seen, last.blocks[0].error?.detail]).toEqual([1, seen, expect.stringMatching(why)]);
  });
}
