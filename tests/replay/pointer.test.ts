import { go, veil } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, click, hover, report, text } from "../support/steps.ts";

const listening = (types, what) => `<button id=target>Go</button><script>
  for (const type of ${JSON.stringify(types)}) target.addEventListener(type, (event) => saw(${what}))</script>`;
const CLICK_EVENTS = ["pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click"];

replayCase("a click sends trusted events in order", {
  html: listening(CLICK_EVENTS, "event.isTrusted && type"),
  steps: [click(button("Go"))],
  seen: CLICK_EVENTS,
});

replayCase("button picks the mouse button", {
  html: listening(["mousedown", "contextmenu", "click"], "type + event.button"),
  steps: [click(button("Go"), { button: "middle" }), click(button("Go"), { button: "right" })],
  seen: ["mousedown1", "mousedown2", "contextmenu2"],
});

replayCase("click_count double-clicks, and two clicks do not", {
  html: listening(["click", "dblclick"], "type + event.detail"),
  steps: [click(button("Go"), { click_count: 2 }), click(button("Go")), click(button("Go"))],
  seen: ["click1", "click2", "dblclick2", "click1", "click1"],
});

replayCase("modifiers are held for that click alone", {
  html: listening(["click"], "[event.shiftKey, event.altKey, event.ctrlKey]"),
  steps: [click(button("Go"), { modifiers: ["Shift", "Alt"] }), click(button("Go"))],
  seen: ["true,true,false", "false,false,false"],
});

replayCase("a click may remove or disable its own target", {
  html: `<button onclick="this.remove(); saw('removed')">Remove</button>
    <button onclick="disabled = true; saw('disabled')">Disable</button>`,
  steps: [click(button("Remove")), click(button("Disable"))],
  seen: ["removed", "disabled"],
});

replayCase("a handler may pass the click on to another element", {
  html: `<button onclick="other.click()">Forward</button>${go("id=other")}`,
  steps: [click(button("Forward"))],
  seen: ["go"],
});

replayCase("a page that stops events early is clicked once", {
  html: `${go()}<script>
    for (const type of ["pointerdown", "mousedown", "click"])
      addEventListener(type, (event) => { event.stopImmediatePropagation(); saw(type) }, true)</script>`,
  steps: [click(button("Go"))],
  seen: ["pointerdown", "mousedown", "click"],
});

replayCase("hover opens a css menu", {
  html: `<style>nav button { display: none } nav:hover button { display: block }</style>
    <nav><span>Menu</span>${go()}</nav>`,
  steps: [hover(text("Menu")), click(button("Go"))],
  seen: ["go"],
});

replayCase("hover works on a disabled control, and does not click", {
  html: go("id=target disabled"),
  steps: [hover(button("Go")), report("target.matches(':hover')")],
  seen: ["true"],
});

replayCase("hover is refused under a cover", {
  html: go() + veil(),
  steps: [hover(button("Go"), briefly)],
  fails: "element_not_actionable",
  detail: /veil/,
});
