import { describe, expect, test } from "vitest";
import { field, go } from "../support/markup.ts";
import { startRecording } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, command, css, evaluate, fill, label, press, report, text } from "../support/steps.ts";

const ANY_SCRIPT = "Zoë 名前 👩‍💻 \"<'`";
const fails = "element_not_actionable";

describe("fill", () => {
  replayCase("replaces, clears, and keeps any script", {
    html: field("Name", "value=old"),
    steps: [fill(label("Name"), ANY_SCRIPT), fill(label("Name"), "")],
    seen: [`Name=${ANY_SCRIPT}`, "Name="],
  });

  replayCase("sets a textarea and an editable region", {
    html: `<textarea id=notes>old</textarea><div contenteditable id=region>old <b>text</b></div>`,
    steps: [fill(css("#notes"), "one\ntwo"), fill(css("#region"), "new"), report("[notes.value, region.textContent]")],
    seen: ["one\ntwo,new"],
  });

  replayCase("sets date, time, colour, range, number and email inputs", {
    html: ["date", "time", "color", "range", "number", "email"].map((type) => field(type, `type=${type}`)).join(""),
    steps: [
      fill(label("date"), "2026-03-04"),
      fill(label("time"), "13:45"),
      fill(label("color"), "#ff8800"),
      fill(label("range"), "70"),
      fill(label("number"), "1.5"),
      fill(label("email"), "a@example.com"),
    ],
    seen: ["date=2026-03-04", "time=13:45", "color=#ff8800", "range=70", "number=1.5", "email=a@example.com"],
  });

  // React wraps the value setter and drops an input event whose value it has already seen pass through.
  replayCase("is noticed by a field that tracks its own value", {
    html: `<input id=words><input id=day type=date><script>
      const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
      for (const input of [words, day]) {
        let tracked = "";
        Object.defineProperty(input, "value", { get: native.get, set(to) { native.set.call(this, tracked = to) } });
        input.oninput = () => input.value !== tracked && saw(input.value);
      }</script>`,
    steps: [fill(css("#words"), "x"), fill(css("#day"), "2026-03-04")],
    seen: ["x", "2026-03-04"],
  });

  replayCase("goes from a label to its control", {
    html: `<label for=city>City</label><input id=city oninput="saw(value)">`,
    steps: [fill(text("City"), "Lyon")],
    seen: ["Lyon"],
  });

  replayCase("passes when the page reformats the text", {
    html: `<input oninput="saw(value = value.toUpperCase())">`,
    steps: [fill(css("input"), "abc")],
    seen: ["ABC"],
  });

  replayCase("refuses a read-only field", {
    html: field("Name", "readonly"),
    steps: [fill(label("Name"), "x", briefly)],
    fails,
    detail: /read-?only|editable/,
  });

  replayCase("refuses an element that takes no text", {
    html: field("Agree", "type=checkbox"),
    steps: [fill(label("Agree"), "x", briefly)],
    fails,
  });

  replayCase("never types into a field that steals the focus", {
    html: field("Name", `onfocus="thief.focus()"`) + field("Thief", "id=thief"),
    steps: [fill(label("Name"), "x", briefly)],
    fails,
  });

  replayCase("follows the focus to a field that its own focus opens", {
    html: field("Find", `onfocus="wide.hidden = false; wide.focus()"`) + field("Wide", "id=wide hidden value=old"),
    steps: [fill(label("Find"), "a"), fill(label("Find"), "b")],
    seen: ["Wide=a", "Wide=b"],
  });

  test("fails when the field cannot hold the value", async () => {
    const { runner } = await startRecording(field("Day", "type=date") + field("Count", "type=number"));
    const { results } = await runner.finish(
      command(fill(label("Day"), "soon", briefly)),
      command(fill(label("Count"), "many", briefly)),
    );
    expect(results.map((result) => result.status)).toEqual(["failed", "failed"]);
  });
});

describe("press", () => {
  replayCase("sends chords to the element, then to whatever has focus", {
    html: `<input id=a value=abc><input id=b>`,
    steps: [
      press("Control+a", css("#a")),
      press("Backspace"),
      press("Tab"),
      press("Shift+A"),
      report("a.value + '|' + b.value"),
    ],
    seen: ["|A"],
  });

  replayCase("gives each key its name and code", {
    html: `<script>onkeydown = (event) => saw([event.key, event.code, event.isTrusted])</script>`,
    steps: ["Escape", "ArrowDown", "Space", "a", "Shift++"].map((key) => press(key)),
    seen: [
      "Escape,Escape,true",
      "ArrowDown,ArrowDown,true",
      " ,Space,true",
      "a,KeyA,true",
      "Shift,ShiftLeft,true",
      "+,Equal,true",
    ],
  });

  replayCase("activates a button and breaks a line", {
    html: `${go()}<textarea id=notes></textarea>`,
    steps: [
      press("Enter", button("Go")),
      press("Space", button("Go")),
      press("Enter", css("#notes")),
      report("notes.value"),
    ],
    seen: ["go", "go", "\n"],
  });

  replayCase("on a plain element takes the focus from a field", {
    html: `${field("Other", "autofocus")}<p>Menu</p><script>onkeydown = (event) => saw([event.code, event.location])</script>`,
    steps: [press("x", text("Menu")), press("NumpadEnter", text("Menu"))],
    seen: ["KeyX,0", "NumpadEnter,3"],
  });

  replayCase("never sends the key to another field", {
    html: field("Locked", "disabled") + field("Other", "id=other"),
    steps: [evaluate("other.focus()"), press("x", label("Locked"), briefly)],
    fails,
  });
});
