import { describe, expect, test } from "vitest";
import { go, later } from "../support/markup.ts";
import { startRecording, verdict } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import {
  briefly,
  button,
  click,
  command,
  css,
  evaluate,
  navigate,
  report,
  text,
  until,
  visible,
} from "../support/steps.ts";

replayCase("hidden, detached and custom wait for their turn", {
  html: `<p id=a>A</p><p id=b>B</p>
    ${later(150, "a.hidden = true")}${later(300, "b.remove()")}${later(450, "window.ready = 1")}`,
  steps: [
    until("hidden", { locator: css("#a") }),
    report("a.hidden"),
    until("detached", { locator: css("#b") }),
    report("document.querySelector('#b')"),
    until("custom", { js: "window.ready" }),
    report("ready"),
  ],
  seen: ["true", "null", "1"],
});

replayCase("attached accepts a hidden element, and no match is hidden and detached", {
  html: later(300, "document.body.innerHTML = '<p id=late hidden>x</p>'"),
  steps: [
    until("attached", { locator: css("#late") }),
    until("hidden", { locator: css("#none") }),
    until("detached", { locator: css("#none") }),
    report("late.hidden"),
  ],
  seen: ["true"],
});

replayCase("an element that never shows is a timeout that names it", {
  html: `<p hidden>Done</p>${go()}`,
  steps: [visible(text("Done"), briefly), click(button("Go"))],
  fails: "timeout",
  detail: /Done/,
});

replayCase("a hidden element is not detached", {
  html: "<p hidden>Done</p>",
  steps: [until("detached", { locator: text("Done"), ...briefly })],
  fails: "timeout",
});

replayCase("several matches are ambiguous", {
  html: "<p>Done</p><p>Done</p>",
  steps: [visible(text("Done"), briefly)],
  fails: "element_ambiguous",
});

replayCase("js is an alias of custom, and takes interval_ms", {
  html: "<script>var polls = 0</script>",
  steps: [until("js", { js: "++polls === 3", interval_ms: 20 }), report("polls")],
  seen: ["3"],
});

replayCase("a condition that stays false is a timeout", {
  steps: [until("custom", { js: "Promise.resolve(0)", ...briefly })],
  fails: "timeout",
});

replayCase("waits survive navigations", {
  html: later(200, "location = 'OTHER/second'"),
  pages: {
    "/second": `<h1>Second</h1>${later(400, "location = '/third'")}`,
    "/third": `<script>var arrived = true</script>${later(400, "location = '/last'")}`,
    "/last": go(),
  },
  steps: [
    until("custom", { js: "window.arrived || location.pathname === '/last'" }),
    visible(button("Go")),
    report("location.pathname"),
  ],
  seen: ["/last"],
});

test("a live wait refuses an argument that it would ignore", async () => {
  const { runner } = await startRecording(go());
  const wait = visible(button("Go"), { text: "Saved" });
  for (const asked of [command(wait), { op: "branch", condition: wait.args }]) {
    const { error } = await runner.ask(asked);
    expect(error).toEqual({ class: "invalid_command", detail: expect.stringContaining("`text`") });
  }
});

for (const [kind, more] of [["hidden", { locator: css("#busy") }], ["custom", { js: "!window.busy" }], ["networkidle"]])
  replayCase(`${kind} does not pass on Chrome's error page`, {
    html: `<p id=busy>Saving</p><script>fetch("/never")</script>`,
    pages: { "/dropped": (request) => request.socket.destroy() },
    steps: [evaluate("void setTimeout(() => location = '/dropped', 400)"), until(kind, more)],
    fails: "navigation_failed",
    evidence: [{}, {}],
  });

test("no wait passes on the error page that an earlier step failed on, until the page is left", async () => {
  const { runner, site } = await startRecording("", { pages: { "/dropped": (request) => request.socket.destroy() } });
  const [verdicts, gone] = [[], until("hidden", { locator: css("#busy") })];
  for (const step of [navigate("/dropped"), gone, gone, navigate(site.url), gone])
    verdicts.push(verdict(await runner.ask(command(step))));
  expect(verdicts).toEqual([...Array(3).fill("navigation_failed"), "passed", "passed"]);
});

describe("networkidle", () => {
  // Chrome counts a request for an uncacheable reply as open until the page has read the body.
  const GET = "<script>const get = (url) => fetch(url).then((reply) => reply.text())</script>";

  replayCase("waits for a request but not for an event stream", {
    html: `${GET}<script>new EventSource("/events"); get("/?delay=900").then(() => window.got = 1)</script>`,
    steps: [until("networkidle"), report("window.got")],
    seen: ["1"],
  });

  replayCase("counts from the call, so it sees requests that a click sets off", {
    html: `${GET}<button onclick="load()">Load</button>
      <script>
        async function load() { await get("/?delay=300"); await get("/?delay=400"); window.got = 2 }
      </script>`,
    steps: [until("networkidle"), click(button("Load")), until("networkidle"), report("window.got")],
    seen: ["2"],
  });

  replayCase("runs out of time while a request stays open", {
    html: `<script>fetch("/never")</script>`,
    steps: [until("networkidle", { timeout_ms: 1000 })],
    fails: "timeout",
  });

  replayCase("forgets the open requests of a page that was left", {
    html: `<script>fetch("/never")</script>`,
    pages: { "/next": go() },
    steps: [navigate("/next"), until("networkidle", { timeout_ms: 8000 }), click(button("Go"))],
    seen: ["go"],
  });
});

describe("url", () => {
  replayCase("follows pushState", {
    html: later(300, "history.pushState(null, '', '/home')"),
    steps: [until("url", { url: "**/home" }), report("location.pathname")],
    seen: ["/home"],
  });

  test("matches in every form", async () => {
    const path = "/shop/cart?step=2#pay";
    const { site, runner } = await startRecording("", { path, pages: { "/shop/cart": "Cart" } });
    const matching = [
      { contains: "step=2" },
      { equals: site.url + path },
      { regex: "cart\\?step=\\d" },
      "^http://127",
      "#pay$",
      "shop.*pay",
      "**/cart*",
      "http://*/shop/*",
      "/shop/cart",
      "?step=2",
      "#pay",
    ];
    const others = [
      { contains: "step=3" },
      { equals: `${site.url}/shop/cart` },
      { regex: "^cart" },
      "cart$",
      "**/cart",
      "http://*/cart*",
      "step=2",
      "pay",
      "?step=3",
    ];

    for (const url of matching)
      expect
        .soft(verdict(await runner.ask(command(until("url", { url, ...briefly })))), JSON.stringify(url))
        .toBe("passed");
    for (const url of others)
      expect
        .soft(verdict(await runner.ask(command(until("url", { url, timeout_ms: 100 })))), JSON.stringify(url))
        .toBe("timeout");
  });
});
