import { describe } from "vitest";
import { field, go, later } from "../support/markup.ts";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, css, label, role, select, text, tick } from "../support/steps.ts";

describe("select", () => {
  const countries = (attributes) =>
    `<select ${attributes}><option>-<option value=fr>France<option value=de>Germany<option value=it>Italy</select>`;
  const list = css("select");

  replayCase("takes a value, a label, {label} or {index}", {
    html: countries(`onchange="saw(value)"`),
    steps: ["fr", "Germany", { label: "Italy" }, { index: 1 }].map((option) => select(list, option)),
    seen: ["fr", "de", "it", "fr"],
  });

  replayCase("fires input, then change", {
    html: countries(`oninput="saw('input')" onchange="saw('change')"`),
    steps: [select(list, "de")],
    seen: ["input", "change"],
  });

  replayCase("replaces a multiple selection", {
    html: countries(`multiple onchange="saw([...selectedOptions].map((option) => option.value))"`),
    steps: [select(list, ["fr", { label: "Italy" }]), select(list, "de"), select(list, [])],
    seen: ["fr,it", "de", ""],
  });

  replayCase("waits for an option that loads late", {
    html: countries(`id=list onchange="saw(value)"`) + later(400, "list.add(new Option('Spain', 'es'))"),
    steps: [select(list, "Spain")],
    seen: ["es"],
  });

  replayCase("lists the options present when one is missing", {
    html: countries(`multiple onchange="saw(value)"`),
    steps: [select(list, ["fr", "Spain"], briefly)],
    fails: "element_not_found",
    detail: /France.*Germany/,
  });

  replayCase("refuses an element that is not a select", {
    html: go(),
    steps: [select(button("Go"), "fr", briefly)],
    fails: "element_not_actionable",
  });
});

describe("check_box", () => {
  replayCase("clicks only to change the state", {
    html: `<label><input type=checkbox checked onchange="saw(checked)"> Agree</label>`,
    steps: [true, false, false].map((checked) => tick(label("Agree"), checked)),
    seen: ["false"],
  });

  replayCase("picks a radio, and cannot unpick it", {
    html: field("Small", "type=radio name=size value=s checked") + field("Large", "type=radio name=size value=l"),
    steps: [tick(label("Large"), true), tick(label("Large"), false, briefly)],
    seen: ["Large=l"],
    fails: "element_not_actionable",
  });

  replayCase("works ARIA switches and checkboxes", {
    html: `<script>function flip(it) { saw(it.ariaChecked = it.ariaChecked !== "true") }</script>
      <button role=switch aria-checked=false onclick="flip(this)">Wifi</button>
      <div role=checkbox aria-checked=true onclick="flip(this)">News</div>`,
    steps: [tick(role("switch"), true), tick(role("switch"), true), tick(role("checkbox"), false)],
    seen: ["true", "false"],
  });

  replayCase("works a hidden box through its label", {
    html: `<input id=agree type=checkbox hidden onchange="saw(checked)"><label for=agree>Agree</label>`,
    steps: [tick(text("Agree"), true)],
    seen: ["true"],
  });

  replayCase("fails after one click that changes nothing", {
    html: `<input type=checkbox onclick="saw('click'); return false">`,
    steps: [tick(css("input"), true, { timeout_ms: 1500 })],
    seen: ["click"],
    fails: "element_not_actionable",
  });

  replayCase("refuses an element with no checked state", {
    html: go(),
    steps: [tick(button("Go"), true, briefly)],
    fails: "element_not_actionable",
  });
});
