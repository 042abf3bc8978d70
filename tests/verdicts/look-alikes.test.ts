import { describe } from "vitest";
import { button, click, css, fill, link, role } from "../support/steps.ts";
import { fails, key, passes } from "./cases.ts";

const first = (locator) => ({ ...locator, index: 0 });
const input = (name, attributes = "") => `<input ${attributes} oninput="hit('${name}')">`;
const heals = (name, flow) => passes(name, { healed: 1, ...flow });

describe("a row that only a control names", () => {
  const entry = (who, control = key("Remove", "", who)) => `<div class=entry>${key(who, "", "open")}${control}</div>`;
  const list = (...entries) => `<div><p>People</p>${entries.join("")}</div>`;
  const flow = { before: list(entry("Ida"), entry("Max")), steps: [click(first(button("Remove")))] };

  fails("does not lend its key to the last twin", /another row/, {
    ...flow,
    after: list(entry("Ida", ""), entry("Max")),
  });
  heals("is found when its button is wrapped", {
    ...flow,
    after: list(entry("Max"), entry("Ida", `<span><span>${key("Remove", "", "Ida")}</span></span>`)),
    seen: ["Ida"],
  });
  heals("is found when its button becomes a link", {
    ...flow,
    after: list(entry("Ida", `<a href=# onclick="hit('Ida')">Remove</a>`), entry("Max")),
    seen: ["Ida"],
  });
});

describe("a record that two lists show", () => {
  const item = (who) => `<li>${who} ${key("Close", "class=small", who)}`;
  const page = (...items) =>
    `<ul id=tabs>${items.join("")}</ul><main><article>Ida ${key("Close", "class=large", "article")}</article></main>`;
  const flow = { before: page(item("Ida"), item("Max")), steps: [click(first(button("Close")))] };

  fails("is neither another record nor its namesake", /another row/, {
    ...flow,
    after: page(item("Eve"), item("Max")),
  });
  heals("is followed in its own list", { ...flow, after: page(item("Max"), item("Ida")), seen: ["Ida"] });
});

describe("an unnamed field beside a new one with a name", () => {
  const page = (inside) => `<form id=f><h2>Import</h2><p>Paste here ${inside}</p></form>`;
  const steps = [fill(css("#a"), "x")];
  const newcomer = input("phone", "id=a class=wide placeholder=Phone");

  heals("is followed by its field name when the new one takes its id", {
    before: page(input("text", "id=a class=wide name=text")),
    after: page(newcomer + input("text", "id=b class=wide name=text")),
    steps,
    seen: ["text"],
  });
  fails("is in doubt when the id was all that it had", /about equally like it/, {
    before: page(input("text", "id=a class=wide")),
    after: page(newcomer + input("text", "id=b class=wide")),
    steps,
  });
});

fails("a field with only the recorded class is another field", /too little in common/, {
  before: `<label>Name ${input("name", "class=wide")}</label>`,
  after: `<label>Phone ${input("phone", "class=wide")}</label>`,
  steps: [fill(css("input.wide"), "x")],
});
fails("a field with the name of a button that is gone is not that button", /cannot use/, {
  before: `<input aria-label=Search>${key("Search")}`,
  after: `<input aria-label=Search onclick="hit('field')">`,
  steps: [click(button("Search"))],
});
fails("a link with another name and another id in its address is another record", /leads elsewhere/, {
  before: "<nav id=recent><a class=open href=/do/notes/1>Open note Rome</a></nav>",
  after: "<nav id=recent><a class=open href=/do/notes/2>Open note Oslo</a></nav>",
  steps: [click(link("Open note Rome"))],
});
heals("a caption of the same stem is taken when the button's class keeps the old one", {
  before: `<div id=bar>${key("Configure", "class=configure", "go")}</div>`,
  after: `<div id=bar>${key("Configuration", "class=configure", "go")}</div>`,
  steps: [click(button("Configure"))],
  seen: ["go"],
});
heals("a new twin in the recorded place loses to the one with the recorded neighbours", {
  before: `<p>Name ${input("name")} in full</p>`,
  after: `<p>Name ${input("short")} in short form</p><p>Name ${input("name")} in full</p>`,
  steps: [fill(first(role("textbox")), "x")],
  seen: ["name"],
});

passes("a record's link is followed when the record has another id", {
  ...Object.fromEntries(
    Object.entries({ before: 7, after: 12 }).map(([when, id]) => [
      when,
      `<table><tr><td><a href=# onclick="hit('Max')">1</a><td>Max<tr><td><a href=# onclick="hit('Ida')">${id}</a><td>Ida</table>`,
    ]),
  ),
  steps: [click(role("link"), { scope: role("row", "Ida") })],
  seen: ["Ida"],
});

passes("a lone card around a form may change its heading", {
  ...Object.fromEntries(
    Object.entries({ before: "Setup", after: "Welcome" }).map(([when, heading]) => [
      when,
      `<div class=card><h2>${heading}</h2><form onsubmit="return false"><input><input>${key("Go")}</form></div>`,
    ]),
  ),
  steps: [click(button("Go"))],
  seen: ["Go"],
});
