import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DECOY, field, go, later, named, veil } from "../support/markup.ts";
import { QUICK, recorded } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { button, click, css, fill, label, step, testid, text, until, visible } from "../support/steps.ts";

const EXACT = { exact: true };
const GO = button("Go", true);
const OLD = testid("old");
const GONE = "element_not_found";
const row = (name, attributes = "") =>
  `<li>${name} <button ${attributes} onclick="saw('${name}')">Delete</button></li>`;

/** A saved action as 0.1.0 would have recorded it on a button named "Go". */
const traced = (action, fallbacks = [GO], target = {}) => ({
  ...action,
  fallbacks,
  target: { role: "button", name: "Go", tag: "button", text: "Go", ...target },
});
const heals = (name, html, action, to, seen = ["go"]) =>
  replayCase(name, {
    html,
    steps: [action],
    args: QUICK,
    seen,
    evidence: [{ healed: { to: JSON.parse(JSON.stringify(to)) } }],
  });
const refuses = (name, html, action, fails = GONE) => replayCase(name, { html, steps: [action], args: QUICK, fails });

describe("a recorded flow on a changed page", () => {
  const marked = go("data-testid=old");
  const list = `<ul>${row("Milk", "id=a")}${row("Tea", "id=b")}</ul>`;
  const late = `<p id=slot>${DECOY}</p><template id=real>${marked}</template>${later(100, "slot.replaceChildren(real.content)")}`;
  const section = (title, inner) => `<section><h2>${title}</h2>${inner}</section>`;
  test.each([
    ["follows a new caption by the test id", marked, click(GO), marked.replace(">Go", ">Begin"), ["go"], 1],
    [
      "follows a field that moved and got a new id",
      field("City", "id=f1") + field("Zip", "id=f2"),
      fill(css("#f1"), "Oslo"),
      field("Zip", "id=f3") + field("City", "id=f4"),
      ["City=Oslo"],
      1,
    ],
    ["follows a row that moved", list, click(css("#a")), `<ul>${row("Tea")}${row("Milk")}</ul>`, ["Milk"], 1],
    ["prefers an original that comes late", marked, click(OLD), late, ["go"], 0],
    [
      "leaves the neighbour of a removed button alone",
      named("Undo", "class=b data-testid=old") + named("Send"),
      click(OLD),
      named("Send", "class=b"),
      [],
      0,
    ],
    [
      "does not take one nameless button for another",
      "<button id=a></button><button id=b></button>",
      click(css("#a")),
      `<button id=b onclick="saw('b')"></button>`,
      [],
      0,
    ],
    [
      "does not take another button with the same icon",
      "<button id=a aria-label=Close>×</button>",
      click(css("#a")),
      `<button aria-label=Delete onclick="saw('delete')">×</button>`,
      [],
      0,
    ],
    [
      "leaves another row's button alone",
      `<ul>${row("Milk", "id=a")}</ul>`,
      click(css("#a")),
      `<ul>${row("Tea")}</ul>`,
      [],
      0,
    ],
    [
      "leaves another section's button alone",
      section("Profile", marked) + section("Billing", DECOY),
      click(OLD),
      section("Billing", DECOY),
      [],
      0,
    ],
  ])("%s", async (_name, before, action, after, seen, healed) => {
    const { site, replay } = await recorded(before, [action], after);
    const { last } = await replay();
    expect([site.seen, last.healed, last.blocks[0].actions[0].error?.class]).toEqual([
      seen,
      healed,
      seen.length ? undefined : GONE,
    ]);
  });

  test("reports a heal three ways and leaves the file alone; --no-heal fails instead", async () => {
    const { site, file, replay } = await recorded(marked, [click(OLD)], named("Halt") + go("data-testid=new"));
    const saved = readFileSync(file, "utf8");
    const { code, messages, last } = await replay();
    const words = {
      was: 'the button "Go" at testid "old"',
      now: 'the button "Go" at testid "new"',
      reason: expect.stringContaining("same caption"),
    };
    const heal = { from: OLD, to: testid("new"), ...words };
    expect(messages.filter((it) => it.type === "self_heal_event")).toEqual([
      { type: "self_heal_event", block_index: 0, action_index: 0, primitive: "click", ...heal },
    ]);
    expect([code, last.healed, last.blocks[0].actions[0].evidence.healed]).toEqual([0, 1, heal]);
    expect(readFileSync(file, "utf8")).toBe(saved);

    const strict = await replay("--no-heal");
    expect([strict.code, strict.last.healed, strict.last.blocks[0].actions[0].error.class]).toEqual([1, 0, GONE]);
    expect(site.seen).toEqual(["go"]);
  });
});

describe("a step of 0.1.0, or one with no evidence,", () => {
  const clickOld = traced(click(OLD));
  const byId = traced(click(OLD), [css("#a")]);
  heals("takes an element that has the recorded name", go("id=a"), byId, GO);
  heals("stays in the scope", `${DECOY}<div>${go()}</div>`, traced(click(OLD, { scope: css("div") })), GO);
  heals(
    "tries a locator's own text under other kinds",
    `<input placeholder=City oninput="saw(value)">`,
    fill(label("City"), "Oslo"),
    { options: EXACT },
    ["Oslo"],
  );
  heals("heals a wait from stored fallbacks", go(), traced(visible(OLD)), GO, []);
  heals("heals a wait on a bare id", go(), traced(visible(css("#old"))), GO, []);

  refuses("wants its own text whole", `<input placeholder="City of birth">`, fill(label("City"), "Oslo"));
  refuses("wants one match", DECOY + DECOY, clickOld);
  refuses("wants a visible match", go("id=a hidden"), byId);
  refuses("wants an element fit for the action", go(), traced(fill(OLD, "x")));
  refuses("wants the recorded name of a css fallback", named("Halt", "id=a"), byId);
  refuses(
    "wants the fallbacks to agree",
    named("Halt", "data-testid=new") + DECOY,
    traced(click(OLD), [testid("new"), GO]),
  );
  refuses("does not look outside the scope", `${DECOY}<div>Menu</div>`, traced(click(OLD, { scope: css("div") })));
});

describe("never healed", () => {
  const clickOld = traced(click(OLD));
  const original = (attributes = "") => named("Other", `data-testid=old ${attributes}`);
  const aboveVeil = go(`style="position:relative;z-index:1"`);
  refuses("a disabled match", original("disabled") + DECOY, clickOld, "element_not_actionable");
  refuses("a covered match", original() + aboveVeil + veil(), clickOld, "element_not_actionable");
  refuses("an index", DECOY, traced(click({ ...OLD, index: 0 })));
  refuses("a scope", `<div>${DECOY}</div>`, traced(click(GO, { scope: OLD }), [text("Go", EXACT)]));
  refuses("a wait on text", go(), traced(visible(text("Ready"))), "timeout");
  refuses("a wait on a CSS state", go("id=t"), traced(visible(css("#t.done")), [GO, css("#t")]), "timeout");
  refuses("a name on a kind other than role", go(), traced(click(css("button", { name: "Halt" }))));
  refuses("a wait with no stored fallbacks", go(), visible(label("Go")), "timeout");
  refuses(
    "a wait whose element says something else",
    named("Failed", "data-testid=new"),
    traced(visible(OLD), [testid("new")]),
    "timeout",
  );
  replayCase("a wait for absence", {
    html: DECOY,
    steps: ["hidden", "detached"].map((kind) => traced(until(kind, { locator: OLD }))),
    args: QUICK,
    evidence: Array(2).fill(expect.not.objectContaining({ healed: expect.anything() })),
  });
  replayCase("a branch condition", {
    html: DECOY,
    steps: [
      traced(
        step("branch", {
          condition: { kind: "visible", locator: OLD, timeout_ms: 600 },
          // biome-ignore lint/suspicious/noThenProperty: the file format names this arm
          then: [click(GO)],
          else: [],
        }),
      ),
    ],
    evidence: [{ result: { branch: "else" } }],
  });
});
