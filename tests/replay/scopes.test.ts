import { DECOY, go, later, named } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, click, css, testid, until } from "../support/steps.ts";

const inDialog = { scope: "dialog" };

replayCase("dialog confines the search", {
  html: `${DECOY}<div role=dialog>${go()}</div>`,
  steps: [click(button("Go"), inDialog)],
  seen: ["go"],
});

replayCase("dialog covers alertdialog and skips closed ones", {
  html: `<dialog>${DECOY}</dialog><div role=alertdialog>${go()}</div><div role=dialog hidden>${DECOY}</div>`,
  steps: [click(button("Go"), inDialog)],
  seen: ["go"],
});

replayCase("dialog is the modal opened last, wherever it is in the document", {
  html: `<dialog id=upper>${go()}</dialog><dialog id=lower>${DECOY}</dialog>
    <script>lower.showModal(); upper.showModal()</script>`,
  steps: [click(button("Go"), inDialog)],
  seen: ["go"],
});

replayCase("dialog is the one stacked highest", {
  html: `<style>[role=dialog] { position: fixed; inset: 100px; background: white }</style>
    <div role=dialog style="z-index:2">${go()}</div><div role=dialog style="z-index:1">${DECOY}</div>`,
  steps: [click(button("Go"), inDialog)],
  seen: ["go"],
});

replayCase("a role, a locator and an array are scopes", {
  html: `<nav>${named("Go nav")}</nav>
    <section id=first><ul><li>Tea ${DECOY}</ul></section>
    <section id=second><ul><li data-testid=tea>${named("Go tea")}<li>${DECOY}</ul></section>
    <aside><p data-testid=tea>${named("Go aside")}</aside>`,
  steps: [
    click(button("Go"), { scope: "navigation" }),
    click(button("Go"), { scope: css("aside") }),
    click(button("Go"), { scope: [css("#second"), "list", testid("tea")] }),
  ],
  seen: ["Go nav", "Go aside", "Go tea"],
});

replayCase("a scope that opens late is waited for", {
  html: `${DECOY}<dialog id=box>${go()}</dialog>${later(400, "box.show()")}`,
  steps: [click(button("Go"), inDialog)],
  seen: ["go"],
});

replayCase("a missing scope never falls back to the page", {
  html: DECOY,
  steps: [click(button("Go"), { ...inDialog, ...briefly })],
  fails: "element_not_found",
  detail: /dialog/,
});

replayCase("a match in each of two scopes is ambiguous", {
  html: `<nav>${DECOY}</nav><nav>${DECOY}</nav>`,
  steps: [click(button("Go"), { scope: "navigation", ...briefly })],
  fails: "element_ambiguous",
});

replayCase("nothing is visible in a scope that is gone", {
  html: `${go()}<dialog open id=box><button onclick="box.remove()">Close</button></dialog>`,
  steps: [
    click(button("Close"), inDialog),
    until("hidden", { locator: css("button"), ...inDialog }),
    click(button("Go")),
  ],
  seen: ["go"],
});
