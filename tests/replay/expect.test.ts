import { expect, test } from "vitest";
import { recorded, startRecording, verdict } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { respond } from "../support/site.ts";
import { briefly, button, click, command, css, label, link, role, step, testid, text } from "../support/steps.ts";

const expects = (args) => step("expect", args);
const PAGE = `<title>Basket - Shop</title><ul><li>Tea<li>Rice<li hidden>Salt</ul>
  <div id=sum><div>Total:</div><div>4<b>2</b></div><span hidden>Sold out</span><input value=Draft></div>
  <p id=loud style="text-transform:uppercase">Paid</p><p id=empty></p><p id=gone hidden>Saved</p>
  <div id=host><template shadowrootmode=open>Hello <slot></slot></template>Ann</div>
  <label>Price <input value=14.00></label><input type=password aria-label=Key value=hunter2-key>
  <select aria-label=Size><option value=s>Small<option value=l selected>Large</select>
  <label><input type=checkbox checked style="display:none">Gift</label><input type=checkbox aria-label=All id=all>
  <button disabled aria-expanded=false>Pay</button><iframe srcdoc="<p>One<p>Two"></iframe>
  <script>all.indeterminate = true</script>`;

test("each kind of expectation holds, or says what it found", async () => {
  const { runner } = await startRecording(PAGE);
  const cases = [
    [{ locator: css("#sum"), text: "total: 42" }],
    [{ locator: css("#sum"), text: { regex: "^Total: \\d+$" } }],
    [{ locator: css("#sum"), text: "Total: 4" }, /to show "Total: 4", but found "Total: 42"/],
    [{ locator: css("#sum"), text: "Sold out" }, /found/],
    [{ locator: css("#sum"), text: "Draft" }, /found/],
    [{ locator: css("#loud"), text: { equals: "Paid" } }],
    [{ locator: css("#empty"), text: { equals: "" } }],
    [{ locator: css("#host"), text: { equals: "Hello Ann" } }],
    [{ locator: css("#gone"), text: "Saved" }, /is hidden/],
    [{ locator: css("#none"), text: "Saved" }, /nothing matched/],
    [{ locator: label("Price"), value: "14.00", enabled: true }],
    [{ locator: label("Price"), value: "14" }, /found "14.00", not "14"/],
    [{ locator: label("Size"), value: "l", text: "Large" }],
    [{ locator: label("Key"), value: "other" }, /another password/],
    [{ locator: label("Key"), attribute: { name: "value", value: "x" } }, /found a password$/],
    [{ locator: css("#sum"), value: "" }, /not a field/],
    [{ locator: text("Gift"), checked: true }],
    [{ locator: label("All"), checked: false }, /partly/],
    [{ locator: button("Pay"), checked: false }, /not a checkbox/],
    [{ locator: button("Pay"), enabled: false, attribute: { name: "aria-expanded", value: "false" } }],
    [{ locator: button("Pay"), enabled: true }, /found it disabled/],
    [{ locator: button("Pay"), attribute: { name: "title" } }, /no such attribute/],
    [{ locator: css("li"), count: 2 }],
    [{ locator: css("li"), count: 0 }, /found 2/],
    [{ locator: css("#gone"), count: 0 }],
    [{ locator: role("option"), count: 2 }],
    [{ locator: css("p"), scope: "iframe", count: 2 }],
    [{ title: "Basket" }],
    [{ title: { equals: "Basket" } }, /found "Basket - Shop"/],
  ];
  for (const [args, found] of cases) {
    const { error } = await runner.ask(command(expects({ ...args, timeout_ms: found ? 0 : 5000 })));
    expect(error, JSON.stringify(args)).toEqual(
      found && { class: "check_failed", detail: expect.stringMatching(found) },
    );
  }
  expect(verdict(await runner.ask(command(expects({ locator: css("li"), text: "Tea" }))))).toBe("element_ambiguous");
});

test("an expectation that would prove less than it says is refused", async () => {
  const { runner } = await startRecording(PAGE);
  const locator = css("#sum");
  for (const args of [
    { locator },
    { text: "Total" },
    { locator, text: " " },
    { locator, text: "Total", visible: false },
    { locator, text: { regex: "(" } },
    { locator, text: "Total", count: 1 },
    { locator, title: "Basket" },
    { locator, attribute: { name: "id", equals: "x" } },
    { download: { named: "a.csv" } },
  ])
    expect(verdict(await runner.ask(command(expects(args)))), JSON.stringify(args)).toBe("invalid_command");
});

replayCase("a count waits for a list to empty", {
  html: `<ul id=list><li>Tea<li>Rice</ul><button onclick="setTimeout(() => list.remove(), 2500)">Clear</button>`,
  steps: [click(button("Clear")), expects({ locator: role("listitem"), count: 0 })],
});

replayCase("a count of 0 does not hold on an error page", {
  html: "<a href=/list>List</a>",
  pages: { "/list": respond(500, { "content-type": "text/html" }, "Sorry") },
  steps: [click(link("List")), expects({ locator: role("listitem"), count: 0, ...briefly })],
  fails: "check_failed",
  detail: /proves nothing/,
});

test("a recorded count of 0 needs the page around it", async () => {
  const steps = [expects({ locator: role("listitem"), count: 0 })];
  const { replay } = await recorded("<h1>Basket</h1><button>Pay</button>", steps, "<h1>Oops</h1>");
  expect((await replay()).last.blocks[0].error).toMatchObject({ class: "check_failed", detail: /around it/ });
});

test("a text is not taken from another element", async () => {
  const steps = [expects({ locator: testid("paid"), text: "42" })];
  const { replay } = await recorded("<p data-testid=paid>42</p>", steps, "<p data-testid=owed>42</p>");
  expect(verdict((await replay()).last.blocks[0])).toBe("check_failed");
});

test("a state is not taken from another row", async () => {
  const rows = (...names) => `<ul>${names.map((name) => `<li>${name} <input type=checkbox checked>`).join("")}</ul>`;
  const steps = [expects({ locator: { ...role("checkbox"), index: 0 }, checked: true })];
  const { replay } = await recorded(rows("Ann", "Bob"), steps, rows("Bob", "Cyd"));
  expect(verdict((await replay()).last.blocks[0])).toBe("check_failed");
});
