// Pages that never come to rest, or that change what scripts rely on.
import { go } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import { button, click, evaluate, navigate, report, until } from "../support/steps.ts";

replayCase("an image that never comes does not fail a navigation", {
  pages: { "/next": `${go()}<img src=/never>` },
  steps: [navigate("/next"), click(button("Go"))],
  seen: ["go"],
});

replayCase("a post to a hidden frame is not waited for", {
  html: `<iframe name=sink hidden></iframe><form method=post action=/never target=sink><button>Export</button></form>${go()}`,
  steps: [click(button("Export"), { timeout_ms: 5000 }), click(button("Go"))],
  seen: ["go"],
});

replayCase("the network is idle beside a poll", {
  html: `<script>setInterval(() => fetch("/?at=" + Date.now()).then((reply) => reply.text()), 250)</script>`,
  steps: [until("networkidle", { timeout_ms: 8000 })],
});

replayCase("a chain of requests to one address is no poll", {
  html: `<button onclick="load()">Load</button><script>
    async function load() { for (window.count = 0; count < 8; count++) await (await fetch("/?delay=150")).text() }</script>`,
  steps: [click(button("Load")), until("networkidle"), report("count")],
  seen: ["8"],
});

replayCase("a page may write to the clipboard, and may not read it", {
  html: `<button onclick="copied = navigator.clipboard.writeText('x')">Copy</button>`,
  steps: [
    click(button("Copy")),
    evaluate("copied.then(() => navigator.clipboard.readText().catch((error) => saw(error.name)))"),
  ],
  seen: ["NotAllowedError"],
});

replayCase("a script's value survives a library that replaces JSON", {
  html: `<script>Array.prototype.toJSON = () => "wrong"; JSON = {}</script>`,
  steps: [evaluate(String.raw`({ list: [1, , NaN, 'a"\n😀'], day: new Date(0), none: undefined })`)],
  evidence: [{ result: { list: [1, null, null, 'a"\n😀'], day: "1970-01-01T00:00:00.000Z" } }],
});
