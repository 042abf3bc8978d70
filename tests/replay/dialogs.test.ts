import { DECOY, go } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import { button, click, css, link, press, report } from "../support/steps.ts";

const asking = (call) => `<button onclick="saw(${call})">Go</button>`;
const shown = (type, message, accepted) => ({ dialogs: [{ type, message, accepted }] });

replayCase("an alert during load does not block", {
  html: `<script>alert("Welcome")</script>${go()}`,
  steps: [click(button("Go"))],
  seen: ["go"],
});

replayCase("each dialog of an action is listed", {
  html: asking("[alert('Saved'), confirm('Again?')]"),
  steps: [click(button("Go"))],
  seen: [",false"],
  evidence: [
    {
      dialogs: [
        { type: "alert", message: "Saved", accepted: true },
        { type: "confirm", message: "Again?", accepted: false },
      ],
    },
  ],
});

replayCase("confirm is accepted only by the action that says so", {
  html: asking("confirm('Sure?')"),
  steps: [click(button("Go"), { dialog: { accept: true } }), click(button("Go"))],
  seen: ["true", "false"],
  evidence: [shown("confirm", "Sure?", true), shown("confirm", "Sure?", false)],
});

replayCase("prompt is dismissed, or answered with the text", {
  html: asking("prompt('Title?')"),
  steps: [click(button("Go")), press("Enter", button("Go"), { dialog: { accept: true, text: "Milk" } })],
  seen: ["null", "Milk"],
  evidence: [shown("prompt", "Title?", false), shown("prompt", "Title?", true)],
});

replayCase("a dialog from evaluate or a cross-site frame does not block", {
  html: `<iframe src="OTHER/inner"></iframe>`,
  pages: { "/inner": asking("confirm('Inside?')") },
  steps: [report("confirm('Outside?')"), click(button("Go"), { scope: css("iframe") })],
  seen: ["false", "false"],
});

replayCase("beforeunload is accepted", {
  html: `<a href=/next>Next</a>${DECOY}<script>onbeforeunload = (event) => event.preventDefault()</script>`,
  pages: { "/next": go() },
  steps: [click(link("Next")), click(button("Go"))],
  seen: ["go"],
  evidence: [{ dialogs: [{ type: "beforeunload", accepted: true }] }, {}],
});
