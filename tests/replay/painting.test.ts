// What a page gets from its frames, whoever gives them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { replayCase, replaySteps } from "../support/replaying.ts";
import { serveSite } from "../support/site.ts";
import { button, click, evaluate } from "../support/steps.ts";

const PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";
const BOX =
  "<div id=box style='width: 50px; height: 50px; background: red; transition: 50ms'></div><p style='height: 3000px'><p id=far>Far";

for (const [what, js] of Object.entries({
  "a transition ends": "box.ontransitionend = done; box.offsetTop; box.style.transform = 'scale(2)'",
  "an animation finishes": "box.animate({ opacity: 0 }, 50).finished.then(done)",
  "a view transition finishes": "document.startViewTransition(() => box.remove()).finished.then(done)",
  "an image is decoded": `Object.assign(new Image(), { src: "${PIXEL}" }).decode().then(done)`,
  "a resize is observed":
    "new ResizeObserver(() => box.offsetWidth === 9 && done()).observe(box); box.style.cssText = 'width: 9px'",
  "a smooth scroll is observed":
    "new IntersectionObserver(([it]) => it.isIntersecting && done()).observe(far); far.scrollIntoView({ behavior: 'smooth' })",
  "a paint is observed": "new PerformanceObserver(done).observe({ type: 'largest-contentful-paint', buffered: true })",
  "an idle callback runs": "setTimeout(() => requestIdleCallback(done), 600)",
  "idle callbacks keep coming":
    "let left = 40; setTimeout(function again() { left-- ? requestIdleCallback(again) : done() }, 300)",
  "a canvas is encoded": "Object.assign(document.createElement('canvas'), { width: 1500, height: 700 }).toBlob(done)",
}))
  replayCase(what, {
    html: `<h1>Title</h1>${BOX}`,
    steps: [evaluate(`new Promise((done) => { ${js} }).then(() => saw("done"))`, { timeout_ms: 15_000 })],
    seen: ["done"],
  });

for (const features of ["", "noopener"])
  replayCase(`a popup and its opener both get frames ${features}`, {
    html: `<button onclick="open('/popup', '', '${features}'); new BroadcastChannel('a').onmessage = () => requestAnimationFrame(() => saw('opener'))">Open</button>`,
    pages: {
      "/popup": `<button onclick="requestAnimationFrame(() => new BroadcastChannel('a').postMessage(0))">Tell</button>`,
    },
    steps: [click(button("Open")), click(button("Tell")), evaluate("new Promise((done) => setTimeout(done, 1000))")],
    seen: ["opener"],
  });

replayCase("a control that is wired up when the page is idle gets its click", {
  html: `<button onclick="requestIdleCallback(() => next.onclick = () => saw('next'))">Open</button><button id=next>Next</button>`,
  steps: [click(button("Open")), click(button("Next"))],
  seen: ["next"],
});

test("a shell that refuses frames on demand takes the plain path", async () => {
  const chrome = process.env.CHROME_PATH ?? "chromium-headless-shell";
  const withoutFlag = `#!/bin/sh
for flag; do shift; [ "$flag" = --run-all-compositor-stages-before-draw ] || set -- "$@" "$flag"; done
exec "${chrome}" "$@"`;
  const CHROME_PATH = join(tempFolder(), "chrome-headless-shell");
  writeFileSync(CHROME_PATH, withoutFlag, { mode: 0o755 });
  const site = await serveSite({ "/": "" });
  const steps = [evaluate("new Promise(requestAnimationFrame).then(() => saw('frame'))")];
  const { code } = await replaySteps(site.url, steps, { env: { CHROME_PATH } });
  expect([code, site.seen]).toEqual([0, ["frame"]]);
});
