import { expect, test } from "vitest";
import { gap, go, veil } from "../support/markup.ts";
import { recorded, startRecording, verdict } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, click, command, css, step, text } from "../support/steps.ts";

const drag = (locator, to, more) => step("drag", { locator, to, ...more });
const card = `<p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')" onclick="saw('click')">Card</p>`;
const bin = (attributes = "") => `<div id=bin ${attributes} style="padding:40px" ondragover="return false"
  ondrop="saw(event.dataTransfer.getData('text')); return false">Bin</div>`;
const toBin = (more) => drag(text("Card"), css("#bin"), more);

replayCase("drags and drops natively, twice", {
  html: card + bin(),
  steps: [toBin(), toBin()],
  seen: ["card", "card"],
});

replayCase("scrolls to a far destination", { html: card + gap(3000) + bin(), steps: [toBin()], seen: ["card"] });

replayCase("finds a destination that shows only during the drag", {
  html: `${card + bin("hidden")}<script>ondragstart = () => setTimeout(() => bin.hidden = false, 100)</script>`,
  steps: [toBin()],
  seen: ["card"],
});

replayCase("drops in a frame", {
  html: `${card}<iframe src=/inner></iframe>`,
  pages: { "/inner": bin() },
  steps: [toBin({ to_scope: css("iframe") })],
  seen: ["card"],
});

replayCase("drags by pointer between positions, with a ghost in the way", {
  html: `<div id=pad style="height:400px"></div><i id=ghost style="position:fixed;padding:90px;margin:-90px" hidden></i>
    <script>
      const at = (event) => [event.clientX - pad.offsetLeft, event.clientY - pad.offsetTop];
      onmousedown = (event) => { saw(at(event)); ghost.hidden = false };
      onmousemove = (event) => Object.assign(ghost.style, { left: event.clientX + "px", top: event.clientY + "px" });
      onmouseup = (event) => saw(at(event));
    </script>`,
  steps: [drag(css("#pad"), css("#pad"), { position: { x: 20, y: 30 }, to_position: { x: 80, y: 40 } })],
  seen: ["20,30", "80,40"],
});

replayCase("does not drop on what covers the destination", {
  html: `${card}<div style="position:relative">${bin()}${veil().replace("fixed", "absolute")}</div>`,
  steps: [toBin(briefly)],
  fails: "element_not_actionable",
  detail: /veil/,
});

test("a drag with no destination is no click, and the recording goes on", async () => {
  const { site, runner } = await startRecording(card + go());
  const steps = [
    toBin(briefly),
    drag(button("Go"), css("#bin"), briefly),
    step("drag", { locator: text("Card") }),
    click(button("Go")),
  ];
  const { results } = await runner.finish(...steps.map(command));
  expect(results.map(verdict)).toEqual(["element_not_found", "element_not_found", "invalid_command", "passed"]);
  expect(site.seen).toEqual(["go"]);
});

test("a recorded drag replays", async () => {
  const { site, replay } = await recorded(card + bin(), [toBin()]);
  expect((await replay()).code).toBe(0);
  expect(site.seen).toEqual(["card"]);
});
