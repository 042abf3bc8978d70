import { describe } from "vitest";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, click, css, fill, label, link, role, testid, text, tick, visible } from "../support/steps.ts";
import { fails, form, key, passes, post } from "./cases.ts";

const row = (who, attributes = "", age = "") => `<tr><td>${who}<td>${age}<td>${key("Remove", attributes, who)}`;
const table = (...rows) => `<table>${rows.join("")}</table>`;
const card = (who) => `<div><b>${who}</b><div>${key("Remove", "", who)}</div></div>`;
const section = (title, inside) => `<section><h2>${title}</h2>${inside}</section>`;
const input = (name, attributes = "") => `<input ${attributes} oninput="hit('${name}')">`;
const box = (who) => `<tr><td><input type=checkbox onchange="hit('${who}')"><td>${who}`;
const first = (locator) => ({ ...locator, index: 0 });

describe("another control is not taken", () => {
  const recaptioned = (was, is, why) =>
    fails(`"${is}" for "${was}"`, why, {
      before: key(was, "data-testid=main"),
      after: key(is, "data-testid=main"),
      steps: [click(testid("main"))],
    });
  recaptioned("Follow", "Unfollow", /says the opposite/);
  recaptioned("Approve", "Reject", /says the opposite/);
  recaptioned("Delete", "Restore", /says the opposite/);
  recaptioned("Save", "Save as draft", /another command/);
  recaptioned("Continue", "Delete everything", /says "delete"/);

  const toolbarRow = (who, hasEdit) => {
    const edit = hasEdit ? key("Edit", 'class="btn small edit"', who) : "";
    return `<tr><td>${who}<td class=actions>${edit}${key("", 'class="btn small more" style="padding:9px"', "menu")}`;
  };
  fails("the icon beside a button that is gone", /the nearest/, {
    before: table(toolbarRow("Ann", true), toolbarRow("Bob", true)),
    after: table(toolbarRow("Ann", false), toolbarRow("Bob", true)),
    steps: [click(first(button("Edit")))],
  });

  fails("a caption that names another object", /too little in common/, {
    before: key("Save"),
    after: key("Save search"),
    steps: [click(button("Save"))],
  });
  fails("a menu's button in the place of one that wrote", /too little in common/, {
    before: `<button onclick="${post("export")}">Export</button>`,
    after: key("More"),
    steps: [click(button("Export"))],
  });
  fails("a heading with the words of a link that is gone", /cannot use/, {
    before: "<a href=/do/notes>Notes</a><h2>Notes</h2>",
    after: "<h2>Notes</h2>",
    steps: [click(first(text("Notes")))],
  });
  fails("the next row, at the index of one that is gone", /in the row "ida".*another row/, {
    before: table(row("Ida"), row("Max")),
    after: table(row("Max")),
    steps: [click(first(button("Remove")))],
  });
  fails("the next card's, when the recorded card has lost its own", /another row/, {
    before: `${card("Ida")}${card("Max")}<div>${card("Eve")}</div>`,
    after: `<div><div><b>Ida</b></div>${card("Max")}</div><div>${card("Eve")}</div>`,
    steps: [click(first(button("Remove")))],
  });
  fails("a row whose key only starts like the recorded one", /another row/, {
    before: table(row("Invoice 10"), row("Invoice 2")),
    after: table(row("Invoice 100"), row("Invoice 2")),
    steps: [click(first(button("Remove")))],
  });
  fails("the same caption in another section", /nearest/, {
    before: section("Profile", key("Save", "", "profile")) + section("Billing", key("Save", "", "billing")),
    after: section("Billing", key("Save", "", "billing")),
    steps: [click(first(button("Save")))],
  });
  fails("a link whose longer caption leads elsewhere", /leads elsewhere/, {
    before: "<a href=/do/orders>Orders</a>",
    after: "<a href=/do/returns>Orders returned</a>",
    steps: [click(link("Orders"))],
  });
  fails("the field that is left when the recorded one is gone", /nearest/, {
    before: `<label>Email ${input("email", "name=email")}</label><label>Backup email ${input("backup", "name=backup")}</label>`,
    after: `<label>Backup email ${input("backup", "name=backup")}</label>`,
    steps: [fill(first(label("Email")), "a")],
  });
  fails("the unlabelled field that moved up", /nearest/, {
    before: `<p>Name ${input("name")}<p>City ${input("city")}`,
    after: `<p>City ${input("city")}`,
    steps: [fill(first(role("textbox")), "a")],
  });
  fails("a reworded button is stopped as it writes elsewhere", /about to send POST \/do\/wipe.*stopped/, {
    before: `<button id=b onclick="${post("export")}">Go</button>`,
    after: `<button id=b onclick="${post("wipe")}">Run</button>`,
    steps: [click(button("Go"))],
  });
  fails("and so is one that writes a moment later", /stopped/, {
    before: `<button id=b onclick="setTimeout(() => ${post("export")}, 200)">Go</button>`,
    after: `<button id=b onclick="setTimeout(() => ${post("wipe")}, 200)">Run</button>`,
    steps: [click(button("Go"))],
    pace: 500,
  });
});

describe("the recorded control is followed", () => {
  const heals = (name, flow) => passes(name, { healed: 1, ...flow });
  heals("to its row's new place", {
    before: table(row("Ida"), row("Max")),
    after: table(row("Eve"), row("Max"), row("Ida")),
    steps: [click(css("tr:first-child button"))],
    seen: ["Ida"],
  });
  heals("to its row, whose time has moved", {
    before: table(row("Ida", "id=r1", "5 minutes ago"), row("Max")),
    after: table(row("Ida", "id=r7", "Jan 3, 2026"), row("Max")),
    steps: [click(css("#r1"))],
    seen: ["Ida"],
  });
  heals("from a table to cards", {
    before: table(row("Ida"), row("Max")),
    after: card("Max") + card("Eve") + card("Ida"),
    steps: [click(css("tr:first-child button"))],
    seen: ["Ida"],
  });
  heals("to the box of its row", {
    before: table(box("Ida"), box("Max")),
    after: table(box("Max"), box("Ida")),
    steps: [tick(first(role("checkbox")), true)],
    seen: ["Ida"],
  });
  heals("to its section's new place", {
    before: section("Profile", key("Save", "", "profile")) + section("Billing", key("Save", "", "billing")),
    after: section("Billing", key("Save", "", "billing")) + section("Profile", key("Save", "", "profile")),
    steps: [click(first(button("Save")))],
    seen: ["profile"],
  });
  heals("under a new heading, with a new id", {
    before: section("Profile", key("Save", "id=a")),
    after: section("Your details", key("Save", "id=b")),
    steps: [click(css("#a"))],
    seen: ["Save"],
  });
  heals("when a link becomes a button", {
    before: `<a href=# onclick="hit('more')">Show more</a>`,
    after: key("Show more", "", "more"),
    steps: [click(link("Show more"))],
    seen: ["more"],
  });
  heals("when its caption becomes an icon's tooltip", {
    before: key("Print", "id=a") + key("Share"),
    after: key("⎙", "title=Print", "Print") + key("Share"),
    steps: [click(css("#a"))],
    seen: ["Print"],
  });
  heals("when a form's button is translated", {
    before: form("in", "<label>Email <input name=e></label><button>Log in</button>"),
    after: form("in", "<label>E-Mail <input name=e></label><button>Anmelden</button>"),
    steps: [click(button("Log in"))],
    seen: ["in"],
  });
  heals("when only its write shows that a reworded button is the same", {
    before: `<div id=bar><button class=primary onclick="${post("note")}">Post it</button>${key("Cancel")}</div>`,
    after: `<div id=bar><button class=primary onclick="${post("note")}">Publish</button>${key("Cancel")}</div>`,
    steps: [click(button("Post it"))],
    seen: ["note"],
  });
  heals("when a field's label is reworded", {
    before: `<label>Zip ${input("zip", "name=zip")}</label><label>City ${input("city", "name=city")}</label>`,
    after: `<label>City ${input("city", "name=city")}</label><label>Postcode ${input("zip", "name=zip")}</label>`,
    steps: [fill(label("Zip"), "1")],
    seen: ["zip"],
  });
  heals("when a menu's entry, which is its own row, becomes a button", {
    before: `<ul>${["Import", "Export"].map((it) => `<li><a href=# onclick="hit('${it}')"><b>${it}</b> <i>Alt</i></a>`).join("")}</ul>`,
    after: `<ul>${["Import", "Export"].map((it) => `<li>${key(`<b>${it}</b> <i>Alt</i>`, "", it)}`).join("")}</ul>`,
    steps: [click(link("Import Alt"))],
    seen: ["Import"],
  });
  heals("past a new match in the header", {
    before: `<main>${key("Search")}</main>`,
    after: `<header>${key("Search", "", "header")}</header><main>${key("Search")}</main>`,
    steps: [click(button("Search"))],
    seen: ["Search"],
  });
  heals("past a longer caption that took its index", {
    before: key("Save"),
    after: key("Save as template") + key("Save"),
    steps: [click(first(button("Save")))],
    seen: ["Save"],
  });
  passes("with no heal when its caption gains an idle word", {
    before: key("Save"),
    after: key("Save changes", "", "Save"),
    steps: [click(button("Save"))],
    seen: ["Save"],
    healed: 0,
  });
  passes("with no heal when it gains a name", {
    before: table(box("Ida"), box("Max")),
    after: table(box("Ida"), box("Max")).replaceAll(/<input (?=.*?hit\('(\w+))/g, '<input aria-label="Select $1" '),
    steps: [tick(first(role("checkbox")), true)],
    seen: ["Ida"],
    healed: 0,
  });
  passes("with no heal when the heading that told it from a twin changes", {
    before: section("Profile", key("Save", "id=profile", "profile")) + section("Billing", key("Save")),
    after: section("Your details", key("Save", "id=profile", "profile")) + section("Billing", key("Save")),
    steps: [click(css("#profile"))],
    seen: ["profile"],
    healed: 0,
  });
  passes("with no heal when a count in its label moves", {
    before: `<label>Seats (2 left) ${input("seats")}</label>`,
    after: `<label>Seats (14 left) ${input("seats")}</label>`,
    steps: [fill(label("Seats"), "1")],
    seen: ["seats"],
    healed: 0,
  });
});

replayCase("a hidden twin does not make a visible match ambiguous", {
  html: "<span hidden>Ready</span><span>Ready</span>",
  steps: [visible(text("Ready"), briefly)],
});
