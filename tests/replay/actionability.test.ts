import { describe } from "vitest";
import { gap, go, later, veil } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, click, css, link, report, text } from "../support/steps.ts";

const clickGo = [click(button("Go"))];
const tryGo = [click(button("Go"), briefly)];
const reportsArrival = `onclick="saw(getBoundingClientRect().x > 600)"`;

describe("a click waits for an element that", () => {
  replayCase("appears late", {
    html: `<div id=slot></div><template id=soon>${go()}</template>${later(500, "slot.append(soon.content)")}`,
    steps: clickGo,
    seen: ["go"],
  });

  replayCase("is enabled late", {
    html: go("id=target disabled") + later(500, "target.disabled = false"),
    steps: clickGo,
    seen: ["go"],
  });

  replayCase("is replaced while it waits", {
    html: `<div id=slot><button disabled>Go</button></div><template id=soon>${go()}</template>
      ${later(500, "slot.replaceChildren(soon.content)")}`,
    steps: clickGo,
    seen: ["go"],
  });

  replayCase("is replaced when the pointer arrives", {
    html: `<button onmouseover="this.replaceWith(soon.content)" onclick="saw('old')">Go</button>
      <template id=soon>${go()}</template>`,
    steps: clickGo,
    seen: ["go"],
  });

  replayCase("is under an overlay that leaves", {
    html: go() + veil() + later(600, "veil.remove()"),
    steps: clickGo,
    seen: ["go"],
  });

  replayCase("slides in by a css transition", {
    html: `<button onclick="target.style.marginLeft = '600px'">Open</button><br>
      <button id=target style="transition:margin .5s linear" ${reportsArrival}>Go</button>`,
    steps: [click(button("Open")), ...clickGo],
    seen: ["true"],
  });

  replayCase("is moved by a script", {
    html: `<button onclick="slide(20)">Open</button><br><button id=target ${reportsArrival}>Go</button>
      <script>function slide(x) {
        target.style.marginLeft = x + "px";
        if (x < 600) requestAnimationFrame(() => slide(x + 20));
      }</script>`,
    steps: [click(button("Open")), ...clickGo],
    seen: ["true"],
  });
});

describe("a click reaches an element that", () => {
  replayCase("is far down, under a sticky header", {
    html: `<div style="position:fixed;top:0;width:100%;height:200px"></div>${gap(3000)}${go()}${gap(3000)}`,
    steps: clickGo,
    seen: ["go"],
  });

  replayCase("would be under a fixed panel if centred", {
    html: `<div style="position:fixed;top:0;width:100%;height:70%"></div>${gap(3000)}${go()}${gap(3000)}`,
    steps: clickGo,
    seen: ["go"],
  });

  replayCase("is deep in a smoothly scrolling box", {
    html: `<style>* { scroll-behavior: smooth }</style>${gap(2000)}
      <div style="height:100px;overflow:auto">${gap(2000)}${go()}</div>`,
    steps: clickGo,
    seen: ["go"],
  });

  replayCase("wraps over two lines, or is taller than the viewport", {
    html: `<p style="width:20ch;font:16px/3 monospace">aaaaaaaaaaaaaaaa <a onclick="saw('link')">bb cc</a> dddddddd</p>
      ${go("style='height:3000px'")}`,
    steps: [click(text("bb cc")), ...clickGo],
    seen: ["link", "go"],
  });

  replayCase("is under a layer that lets the pointer through", {
    html: `${go()}<div style="position:fixed;inset:0;pointer-events:none"></div>`,
    steps: clickGo,
    seen: ["go"],
  });
});

describe("a click is refused, and lands nowhere, when the element", () => {
  const fails = "element_not_actionable";

  replayCase("stays covered", { html: go() + veil(), steps: tryGo, fails, detail: /veil/ });

  replayCase("is covered as the pointer arrives", {
    html: go(`onmouseover="veil.hidden = false"`) + veil("hidden"),
    steps: tryGo,
    fails,
    detail: /veil/,
  });

  replayCase("is behind a modal dialog", {
    html: `${go("id=target")}<dialog id=box onclick="saw('box')">Wait</dialog><script>box.showModal()</script>`,
    steps: [click(css("#target"), briefly)],
    fails,
  });

  replayCase("is in a disabled fieldset", {
    html: `<fieldset disabled>${go()}</fieldset>`,
    steps: tryGo,
    fails,
    detail: /disabled|enabled/,
  });

  replayCase("is aria-disabled", { html: go("aria-disabled=true"), steps: tryGo, fails, detail: /disabled|enabled/ });

  replayCase("is invisible", {
    html: go("style='visibility:hidden'"),
    steps: [click(css("button"), briefly)],
    fails,
    detail: /hidden|visible/,
  });

  replayCase("never stops moving", {
    html: `<style>@keyframes drift { to { margin-left: 900px } }</style>
      ${go("style='animation:drift 3s linear infinite'")}`,
    steps: tryGo,
    fails,
    detail: /mov|still|stable/,
  });
});

replayCase("a step sees what the previous input queued", {
  html: `<a href="#done">Finish</a><button onclick="requestAnimationFrame(() => state = 'framed')">Frame</button>
    <button onclick="setTimeout(() => state = 'timed')">Timer</button>
    <script>var state = "new"; onhashchange = () => state = "routed"</script>`,
  steps: [link("Finish"), button("Frame"), button("Timer")].flatMap((locator) => [click(locator), report("state")]),
  seen: ["routed", "framed", "timed"],
});
