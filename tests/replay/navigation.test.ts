import { describe, expect, test } from "vitest";
import { DECOY, go, named } from "../support/markup.ts";
import { startRecording, verdict } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { closedAddress, respond } from "../support/site.ts";
import {
  briefly,
  button,
  click,
  command,
  css,
  evaluate,
  link,
  navigate,
  press,
  report,
  select,
  text,
  until,
  visible,
} from "../support/steps.ts";

const pages = { "/next": go() };

describe("the next step runs on the new document after", () => {
  const leavingBy = (name, html, action, more = {}) =>
    replayCase(name, {
      html: html + DECOY,
      pages: { ...pages, ...more },
      steps: [action, click(button("Go"))],
      seen: ["go"],
    });

  leavingBy("a slow link", `<a href="/next?delay=400">Next</a>`, click(link("Next")));
  leavingBy("a slow cross-site link", `<a href="OTHER/next?delay=300">Next</a>`, click(link("Next")));
  leavingBy(
    "Enter in a form",
    `<form method=post action="/next?delay=300"><input></form>`,
    press("Enter", css("input")),
  );
  leavingBy("a handler sets location", `<p onclick="location = '/next?delay=300'">Next</p>`, click(text("Next")));
  leavingBy(
    "a select submits",
    `<select onchange="location = '/next?delay=300'"><option>a<option>b</select>`,
    select(css("select"), "b"),
  );
  leavingBy("evaluate sets location", "", evaluate("location.href = '/next?delay=300'"));
  leavingBy("redirects", `<a href=/first>Next</a>`, click(link("Next")), {
    "/first": respond(302, { location: "/second?delay=200" }),
    "/second": respond(307, { location: "/next" }),
  });
});

replayCase("a url wait follows a cross-site link", {
  html: `<a href="OTHER/next">Next</a>`,
  pages,
  steps: [click(text("Next")), until("url", { url: "**/next" }), click(button("Go"))],
  seen: ["go"],
});

replayCase("a reload and history.back are followed", {
  html: `<a href=/next>Next</a>${named("Home")}`,
  pages: {
    "/next": `<button onclick="location.reload()">Reload</button><button onclick="history.back()">Back</button>`,
  },
  steps: [
    click(link("Next")),
    evaluate("window.stale = true"),
    click(button("Reload")),
    report("window.stale"),
    click(button("Back")),
    click(button("Home")),
  ],
  seen: ["undefined", "Home"],
});

replayCase("links that load no document leave the page usable", {
  html: `<a href=/file>Attachment</a> <a href=/next download>Download</a> <a href=/empty>Empty</a>
    <a href="javascript:void saw('script')">Script</a> <a href=#part>Fragment</a>
    <a href=/next onclick="return false">Cancelled</a> ${named("Stay")}`,
  pages: {
    ...pages,
    "/file": respond(200, { "content-disposition": "attachment; filename=a.txt" }, "a"),
    "/empty": respond(204),
  },
  args: ["--timeout-ms", "8000"],
  steps: [
    ...["Attachment", "Download", "Empty", "Script", "Fragment", "Cancelled"].map((name) => click(link(name))),
    click(button("Stay")),
  ],
  seen: ["script", "Stay"],
});

replayCase("a run does not end before its last navigation", {
  html: `<a href="/next?delay=400">Next</a>`,
  pages: { "/next": "<script>saw('arrived')</script>" },
  steps: [click(link("Next"))],
  seen: ["arrived"],
});

describe("navigate", () => {
  replayCase("resolves against the current page and waits for load", {
    pages: { "/a/one": "", "/a/two": `<img src="/picture?delay=400">` },
    steps: [
      navigate("/a/one"),
      navigate("two"),
      report("[location.pathname, document.readyState]"),
      navigate("#part"),
      report("location.hash"),
    ],
    seen: ["/a/two,complete", "#part"],
  });

  replayCase("passes on HTTP error pages that it expects", {
    pages: { "/broken": respond(500, { "content-type": "text/html" }, "<h1>Broken</h1>") },
    steps: [
      navigate("/broken", { status: 500 }),
      visible(text("Broken")),
      navigate("/absent", { status: 404 }),
      report("document.body.innerText"),
    ],
    seen: ["Not found"],
  });

  replayCase("follows a page that redirects itself while loading", {
    pages: { ...pages, "/hop": "<script>location.replace('/next')</script>" },
    steps: [navigate("/hop"), click(button("Go"))],
    seen: ["go"],
  });

  test("fails on a refused or silent address, and the tab recovers", async () => {
    const { site, runner } = await startRecording(go());
    const steps = [
      navigate(await closedAddress()),
      navigate(`${site.url}/never`, briefly),
      navigate(site.url),
      click(button("Go")),
    ];
    const { results } = await runner.finish(...steps.map(command));
    expect(results.map(verdict)).toEqual(["navigation_failed", "timeout", "passed", "passed"]);
    expect(site.seen).toEqual(["go"]);
  });
});
