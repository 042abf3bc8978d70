import { expect } from "vitest";
import { DECOY, go, later, named } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import { respond } from "../support/site.ts";
import { button, click, link, text, visible } from "../support/steps.ts";

const opened = { opened_page: expect.stringMatching(/\/next/) };

replayCase("a link's new tab becomes current", {
  html: `<a target=_blank href=/next>Next</a>${DECOY}`,
  pages: { "/next": go() },
  steps: [click(text("Next")), click(button("Go"))],
  seen: ["go"],
  evidence: [opened, {}],
});

replayCase("a slow cross-site popup becomes current", {
  html: `<button onclick="window.open('OTHER/next?delay=400', '', 'width=400,height=300')">Open</button>${DECOY}`,
  pages: { "/next": go() },
  steps: [click(button("Open")), click(button("Go"))],
  seen: ["go"],
  evidence: [opened, {}],
});

replayCase("a blank popup that its opener writes is usable", {
  html: `<button onclick="window.open().document.write(content.innerHTML)">Open</button>
    <template id=content><button onclick="opener.saw('written')">Go</button></template>${DECOY}`,
  steps: [click(button("Open")), click(button("Go"))],
  seen: ["written"],
});

replayCase("each opener is current again when its popup closes", {
  html: `<button onclick="window.open('/next')">Open</button>${named("Home")}`,
  pages: {
    "/next": `<button onclick="window.open('/last')">Open</button><button onclick="window.close()">Close next</button>`,
    "/last": `<button onclick="window.close()">Close last</button>`,
  },
  steps: ["Open", "Open", "Close last", "Close next", "Home"].map((name) => click(button(name))),
  seen: ["Home"],
});

replayCase("a wait carries over to the opener when a popup closes itself", {
  html: `<button onclick="window.open('/next')">Sign in</button>${go()}`,
  pages: { "/next": later(400, "window.close()") },
  steps: [click(button("Sign in")), visible(button("Go")), click(button("Go"))],
  seen: ["go"],
});

replayCase("a dialog in a new tab does not block", {
  html: `<a target=_blank href=/next>Next</a>`,
  pages: { "/next": `<script>alert("Welcome")</script>${go()}` },
  steps: [click(link("Next")), click(button("Go"))],
  seen: ["go"],
});

replayCase("a new tab that turns out to be a download leaves the opener current", {
  html: `<a target=_blank href=/file>Invoice</a>${go()}`,
  pages: { "/file": respond(200, { "content-disposition": "attachment; filename=a.txt" }, "a") },
  args: ["--timeout-ms", "8000"],
  steps: [click(link("Invoice")), click(button("Go"))],
  seen: ["go"],
});
