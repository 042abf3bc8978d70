import { describe } from "vitest";
import { DECOY, field, gap, go, later, named, veil } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, click, css, fill, label, link, press, until, visible } from "../support/steps.ts";

const inFrame = { scope: css("iframe") };
const pages = { "/inner": go() };

for (const [origin, prefix] of [
  ["same-origin", ""],
  ["cross-site", "OTHER"],
]) {
  const frame = (style = "") => `<iframe src="${prefix}/inner" style="${style}"></iframe>`;

  describe(`a ${origin} frame`, () => {
    replayCase("takes input, and then its parent does", {
      html: gap(90) + frame("margin-left:120px;border:9px solid;padding:30px") + named("Order"),
      pages: { "/inner": field("Card") + named("Pay") },
      steps: [
        fill(label("Card"), "424", inFrame),
        press("2", label("Card"), inFrame),
        click(button("Pay"), inFrame),
        click(button("Order")),
      ],
      seen: ["Card=424", "Card=4242", "Pay", "Order"],
    });

    replayCase("is scrolled to when below the fold, and scrolled inside", {
      html: gap(3000) + frame() + gap(3000),
      pages: { "/inner": gap(1000) + go() + gap(1000) },
      steps: [click(button("Go"), inFrame)],
      seen: ["go"],
    });

    replayCase("takes no click while covered", {
      html: frame() + veil(),
      pages,
      steps: [visible(button("Go"), inFrame), click(button("Go"), { ...inFrame, ...briefly })],
      fails: "element_not_actionable",
      detail: /veil/,
    });

    replayCase("is hit where a transform put it", {
      html: frame("transform:translate(300px,200px) scale(.5)"),
      pages: { "/inner": gap(100) + go("style='margin-left:200px'") },
      steps: [click(button("Go"), inFrame)],
      seen: ["go"],
    });

    replayCase("is followed when it navigates", {
      html: frame(),
      pages: { "/inner": `<a href="/next?delay=300">Next</a>${DECOY}`, "/next": go() },
      steps: [click(link("Next"), inFrame), click(button("Go"), inFrame)],
      seen: ["go"],
    });

    replayCase("may be removed by the click inside it", {
      html: `${frame()}${go()}<script>onmessage = () => document.querySelector("iframe").remove()</script>`,
      pages: { "/inner": `<button onclick="parent.postMessage(1, '*')">Close</button>` },
      steps: [click(button("Close"), inFrame), until("detached", { locator: css("iframe") }), click(button("Go"))],
      seen: ["go"],
    });
  });
}

replayCase("nested frames are entered from outer to inner, across sites and back", {
  html: `${gap(60)}<iframe id=outer width=500 height=400 src="OTHER/middle"></iframe>`,
  pages: {
    ...pages,
    "/middle": `${DECOY}${gap(80)}<iframe id=inner></iframe>
      <script>inner.src = "http://127.0.0.1:" + location.port + "/inner"</script>`,
  },
  steps: [click(button("Go"), { scope: [css("#outer"), css("#inner")] })],
  seen: ["go"],
});

replayCase("srcdoc and sandboxed frames are scopes too", {
  html: `<script>onmessage = (event) => saw(event.data)</script>
    <iframe id=plain srcdoc="<button onclick='parent.saw(1)'>Go</button>"></iframe>
    <iframe id=boxed sandbox=allow-scripts srcdoc="<button onclick='this.textContent=2'>Go</button>"></iframe>`,
  steps: [
    click(button("Go"), { scope: css("#plain") }),
    click(button("Go"), { scope: css("#boxed") }),
    visible(button("2"), { scope: css("#boxed") }),
  ],
  seen: ["1"],
});

replayCase("a frame that is added late and loads slowly is waited for", {
  html: `<div id=slot></div>${later(200, `slot.innerHTML = '<iframe src="OTHER/inner?delay=300"></iframe>'`)}`,
  pages,
  steps: [click(button("Go"), inFrame)],
  seen: ["go"],
});

replayCase("a locator with no scope stays out of frames", {
  html: `<iframe src=/inner></iframe>`,
  pages,
  steps: [click(button("Go"), briefly)],
  fails: "element_not_found",
});

replayCase("an element under a frame takes no click, and neither does the frame", {
  html: `${go()}<iframe src="OTHER/inner" style="position:fixed;left:0;top:0"></iframe>`,
  pages: { "/inner": veil() },
  steps: [click(button("Go"), briefly)],
  fails: "element_not_actionable",
  detail: /iframe/,
});
