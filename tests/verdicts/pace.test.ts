import { expect, test } from "vitest";
import { savedEvidence } from "../support/recording.ts";
import { button, click, fill, label, select } from "../support/steps.ts";
import { afterRequest, key, passes, recordThenChange } from "./cases.ts";

const SEND = click(button("Send"));
const editor = (oninput) => `<script>let copy = "", timer</script>
  <label>Body <input oninput="${oninput}"></label><button onclick="hit('[' + copy + ']')">Send</button>`;
const typing = { steps: [fill(label("Body"), "hi"), SEND], pace: 900, seen: ["[hi]"] };

passes("an editor that copies its text after a pause", {
  ...typing,
  before: editor("clearTimeout(timer); timer = setTimeout(() => copy = value, 300)"),
});

passes("an editor that asks its server after a pause", {
  ...typing,
  before: editor("setTimeout(() => fetch('/data?delay=200').then(() => copy = value), 200)"),
});

passes("an editor whose server is slower than it was", {
  ...typing,
  before: editor("fetch('/data?delay=100').then(() => copy = value)"),
  after: editor("fetch('/data?delay=1200').then(() => copy = value)"),
});

passes("handlers that come after the page has loaded", {
  before: `<button id=b>Send</button>${afterRequest(400, "b.onclick = () => hit('sent')")}`,
  steps: [SEND],
  pace: 900,
  seen: ["sent"],
});

passes("handlers in a lazy bundle", {
  before: `<button onclick="import('/lazy.js?delay=300')">Open</button><button id=b>Send</button>`,
  pages: {
    "/lazy.js": (_, response) =>
      response.writeHead(200, { "content-type": "text/javascript" }).end("b.onclick = () => hit('sent')"),
  },
  steps: [click(button("Open")), SEND],
  pace: 800,
  seen: ["sent"],
});

passes("a kernel that starts in several requests", {
  before: `<button id=b>Send</button>${afterRequest(
    200,
    "fetch('/data?delay=200').then(() => fetch('/data?delay=200')).then(() => b.onclick = () => hit('sent'))",
  )}`,
  steps: [SEND],
  pace: 1200,
  seen: ["sent"],
});

test("a clock, a poll and a request that never ends are not waited for", async () => {
  const busy = "<script>setInterval(() => fetch('/data'), 250); setInterval(() => {}, 50); fetch('/never')</script>";
  const { file } = await recordThenChange({ before: key("Send") + busy, steps: [SEND, SEND], pace: 1200 });
  const [ofTest, ...ofSteps] = savedEvidence(file);
  expect(ofTest.background).toEqual(["GET /data"]);
  expect(ofSteps.map(({ ready }) => ready)).toEqual([undefined, { requests: ["GET /hit"] }]);
});

passes("a list that copies its choice after a pause", {
  ...typing,
  before: `<script>let copy = ""</script><button onclick="hit('[' + copy + ']')">Send</button>
    <select aria-label=Word onchange="setTimeout(() => copy = value, 300)"><option>no<option>hi</select>`,
  steps: [select(label("Word"), "hi"), SEND],
});

test("timers that follow a page's own click are not waited for", async () => {
  const starting = "<script>document.body.click(); setTimeout(() => {}, 300)</script>";
  const { file } = await recordThenChange({ before: key("Send") + starting, steps: [SEND], pace: 600 });
  expect(savedEvidence(file).at(-1).ready).toBeUndefined();
});
