// Small likenesses of the editors, each with the habit that defeats plain typing.
import { replayCase } from "../support/replaying.ts";
import { briefly, css, fill, report } from "../support/steps.ts";

/** Holds its text in `model`, draws only the first line, and takes input through a hidden textarea. */
const codeEditor = (paste = "event.clipboardData.getData('text/plain')") => `
  <div id=wrapper><div class=monaco-editor><textarea id=keys class=inputarea></textarea><pre id=view>old</pre></div></div>
  <script>
    let model = "old\\ntext", isAllSelected = false;
    function put(text) { model = isAllSelected ? text : model + text; isAllSelected = false; view.textContent = model.split("\\n")[0] }
    keys.onkeydown = (event) => {
      if (event.key === "Backspace") put("");
      else isAllSelected = event.key === "a";
      return false;
    };
    keys.onpaste = (event) => { put(${paste}); return false };
    keys.oncopy = (event) => { event.clipboardData.setData("text/plain", isAllSelected ? model : ""); return false };
  </script>`;

replayCase("a code editor's whole text is replaced, by any of its parts", {
  html: codeEditor(),
  steps: [
    ["#keys", "if (a) {\n  b();\n}"],
    ["#view", "c"],
    ["#wrapper", ""],
  ].flatMap(([part, text]) => [fill(css(part), text), report("model")]),
  seen: ["if (a) {\n  b();\n}", "c", ""],
});

replayCase("an editor that keeps another text fails the step", {
  html: codeEditor("model"),
  steps: [fill(css("#keys"), "new", briefly)],
  fails: "element_not_actionable",
  detail: /another text/,
});

replayCase("an EditContext's text is replaced and cleared", {
  html: `<div id=area style="height:50px"></div><script>area.editContext = new EditContext({ text: "old" })</script>`,
  steps: ["one\ntwo", ""].flatMap((text) => [fill(css("#area"), text), report("area.editContext.text")]),
  seen: ["one\ntwo", ""],
});

replayCase("a read-only editor is refused", {
  html: `<div class=cm-editor><div class=cm-content contenteditable=false>old</div></div>`,
  steps: [fill(css(".cm-editor"), "new", briefly)],
  fails: "element_not_actionable",
  detail: /read-only/,
});
