// Elements that a person can use, though their own middle cannot be clicked.
import { describe } from "vitest";
import { gap, go, veil } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import {
  briefly,
  button,
  click,
  css,
  fill,
  hover,
  label,
  link,
  press,
  report,
  role,
  text,
  tick,
} from "../support/steps.ts";

const fails = "element_not_actionable";
const inFrame = { scope: css("iframe") };

describe("a styled box", () => {
  const box = (style, more = "") =>
    `<p style="margin:50px;position:relative"><input id=box type=checkbox style="${style}" ${more} onchange="saw(checked)">
      <label for=box style="position:relative;padding:20px;margin-left:-30px">Post</label></p>`;

  for (const style of [
    "display:none",
    "width:0;height:0;appearance:none",
    "position:absolute;clip:rect(0,0,0,0)",
    "position:absolute;left:-9999px",
    "pointer-events:none",
    "opacity:0",
  ])
    replayCase(`is worked through its label with ${style}`, {
      html: gap(1500) + box(style),
      steps: [tick(label("Post"), true), click(label("Post"))],
      seen: ["true", "false"],
    });

  replayCase("is worked through what an empty label draws over it", {
    html: `<style>label::before { content: ""; position: absolute; left: 0; top: 0; padding: 30px }</style>
      <input id=box type=checkbox onchange="saw(checked)"><label for=box></label>`,
    steps: [tick(role("checkbox"), true)],
    seen: ["true"],
  });

  replayCase("is not worked through a link in its label", {
    html: `<label><input type=radio hidden onchange="saw(checked)">I <a href=# onclick="saw('link')">accept all the terms</a></label>`,
    steps: [tick(css("input"), true)],
    seen: ["true"],
  });

  replayCase("fails under a cover", {
    html: box("display:none") + veil(),
    steps: [tick(css("input"), true, briefly)],
    fails,
    detail: /veil/,
  });
  replayCase("fails when disabled", {
    html: box("display:none", "disabled"),
    steps: [tick(css("input"), true, briefly)],
    fails,
    detail: /disabled/,
  });
});

replayCase("an indeterminate box comes to either state", {
  html: `<input id=a type=checkbox><input id=b type=checkbox checked><input id=c type=checkbox>
    <b role=checkbox aria-checked=false onclick="ariaChecked = { false: 'mixed', mixed: 'true' }[ariaChecked]">All</b>
    <script>a.indeterminate = b.indeterminate = c.indeterminate = true</script>`,
  steps: [
    tick(css("#a"), false),
    tick(css("#b"), true),
    tick(css("#c"), true),
    tick(text("All"), true),
    report("[a, b, c].map((box) => box.indeterminate ? 'mixed' : box.checked)"),
  ],
  seen: ["false,true,true"],
});

describe("a click", () => {
  const badge = `<i style="position:fixed;left:30px;top:0;width:140px;height:90px" onclick="saw('badge')"></i>`;

  replayCase("takes a part that is not covered", {
    html: go("style='position:fixed;left:0;width:200px'") + badge,
    steps: [click(button("Go"))],
    seen: ["go"],
  });

  replayCase("does not take another control for such a part", {
    html: `<div id=card style="position:fixed;left:0;width:200px">${go("style='display:block;width:100%'")}</div>${badge}`,
    steps: [click(css("#card"), briefly)],
    fails,
  });

  for (const [name, frames] of Object.entries({ pulses: "scale:1.2", bobs: "translate:0 6px" }))
    replayCase(`reaches a button that ${name} for ever`, {
      html: `<style>@keyframes lure { to { ${frames} } }</style>
        ${go("style='margin:50px;padding:20px;animation:lure .4s linear infinite alternate'")}`,
      steps: [click(button("Go"))],
      seen: ["go"],
    });

  replayCase("goes through a caption to its group", {
    html: `<svg><g onclick="saw('node')"><rect width=90 height=30 /><text y=20 pointer-events=none>Node</text></g></svg>`,
    steps: [click(text("Node"))],
    seen: ["node"],
  });

  replayCase("does not go through a control that takes no pointer events", {
    html: `<div style="cursor:pointer" onclick="saw('row')">${go("style='pointer-events:none'")}</div>`,
    steps: [click(text("Go"), briefly)],
    fails,
    detail: /pointer events/,
  });

  replayCase("chooses an option of a native list, unless it is disabled", {
    html: `<select onchange="saw(value)"><option>Red<option>Blue<option disabled>Gold</select>${go()}`,
    steps: [
      click(css("select")),
      click(role("option", "Blue")),
      click(button("Go")),
      click(role("option", "Gold"), briefly),
    ],
    seen: ["Blue", "go"],
    fails,
  });

  replayCase("and a hover go to a position, however far", {
    html: `<div style="height:300px;overflow:auto"><div id=map style="width:4000px;height:4000px;border:5px solid"
      onclick="saw([event.offsetX, event.offsetY])" onmousemove="at = [event.offsetX, event.offsetY]"></div></div>`,
    steps: [
      hover(css("#map"), { position: { x: 10, y: 20 } }),
      report("at"),
      click(css("#map"), { position: { x: 3000, y: 2500 } }),
      click(css("#map"), { position: { x: 5000, y: 1 }, ...briefly }),
    ],
    seen: ["10,20", "3000,2500"],
    fails,
    detail: /outside it/,
  });

  for (const transform of ["perspective(500px) rotateY(40deg)", "rotate(90deg)", "scaleX(-1)"])
    replayCase(`reaches into a frame with ${transform}`, {
      html: `<iframe src=OTHER/inner width=400 height=300 style="margin:100px;transform:${transform}"></iframe>`,
      pages: { "/inner": go("style='margin:30px 280px'") },
      steps: [click(button("Go"), inFrame)],
      seen: ["go"],
    });
});

describe.each(["", "allow-same-origin"])("a frame without scripts (%s)", (rights) => {
  const html = `<iframe sandbox="allow-forms allow-top-navigation ${rights}" src=/form></iframe>`;
  const pages = {
    "/form": `<form action=/sent target=_top><input name=q aria-label=Word><input type=checkbox name=c>
      <button>Send</button></form><a href=/other>Other</a>`,
    "/other": "<a href=/form>Back</a>",
    "/sent": "<script>saw(location.search)</script>",
  };

  replayCase("takes clicks and keys", {
    html,
    pages,
    steps: [
      click(link("Other"), inFrame),
      click(link("Back"), inFrame),
      fill(label("Word"), "a", inFrame),
      press("b", label("Word"), inFrame),
      tick(role("checkbox"), true, inFrame),
      click(button("Send"), inFrame),
    ],
    seen: ["?q=ab&c=on"],
  });

  replayCase("takes none under a cover", {
    html: html + veil(),
    pages,
    steps: [click(button("Send"), { ...inFrame, timeout_ms: 1500 })],
    fails,
  });
});
