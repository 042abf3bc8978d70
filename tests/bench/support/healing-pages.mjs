// Five pages, each with a flow. A step lists the locators that an author might have chosen for it.
import { h } from "./healing-tree.mjs";

const exact = { exact: true };
const css = (value) => ({ locator: { by: "css", value } });
const testid = (value) => ({ locator: { by: "testid", value } });
const by = (kind, value) => ({ locator: { by: kind, value, options: exact } });
const role = (value, name, scope) => ({ locator: { by: "role", value, options: { name, ...exact } }, scope });
const holding = (value, name) => ({ by: "role", value, options: { name } });
const step = (key, command, ...locators) => ({ key, command, locators });
const CLICK = { op: "click" };
const TICK = { op: "check_box", checked: true };
const fill = (value) => ({ op: "fill", value });

const SORTABLE = { "data-sortable": "" };
const button = (key, caption, more) => h("button", { "data-is": key, class: "btn", ...more }, caption);
const link = (key, caption, more) => h("a", { "data-is": key, href: `/${key}`, class: "link", ...more }, caption);
const field = (key, caption, more, tag = "input", ...options) =>
  h(
    "div",
    { class: "field" },
    h("label", { for: key }, caption),
    h(tag, { "data-is": key, id: key, name: key, class: "input", ...more }, options),
  );
const choice = (key, caption, values, more) =>
  field(key, caption, more, "select", ...values.map((it) => h("option", {}, it)));
const page = (title, ...parts) => h("body", {}, h("h1", {}, title), parts);

const address = (kind, title) =>
  h(
    "fieldset",
    { class: kind, ...SORTABLE },
    h("legend", {}, title),
    field(`${kind}-street`, "Street"),
    field(`${kind}-city`, "City"),
  );

const checkout = {
  tree: page(
    "Checkout",
    h(
      "form",
      { class: "checkout", ...SORTABLE },
      field("email", "Email", { type: "email", placeholder: "you@example.com", "data-testid": "email" }),
      field("phone", "Phone", { type: "tel" }),
      address("shipping", "Shipping address"),
      address("billing", "Billing address"),
      field("terms", "I accept the terms", { type: "checkbox" }),
      field("offers", "Send me offers", { type: "checkbox" }),
      h(
        "div",
        { class: "actions", ...SORTABLE },
        button("back", "Back"),
        button("order", "Place order", { id: "order", class: "btn primary", "data-testid": "order" }),
      ),
    ),
  ),
  steps: [
    step(
      "email",
      fill("a@example.com"),
      by("label", "Email"),
      by("placeholder", "you@example.com"),
      testid("email"),
      css("#email"),
    ),
    step(
      "billing-city",
      fill("Oslo"),
      css("#billing-city"),
      role("textbox", "City", holding("group", "Billing address")),
      css(".billing > .field > [name=billing-city]"),
    ),
    step("terms", TICK, by("label", "I accept the terms"), css("#terms"), role("checkbox", "I accept the terms")),
    step(
      "order",
      CLICK,
      role("button", "Place order"),
      testid("order"),
      css(".actions > .primary"),
      by("text", "Place order"),
    ),
  ],
};

const INVOICES = [
  ["1041", "Harbour Books", "$120"],
  ["1042", "Pine Dental", "$80"],
  ["1043", "Pine Dental Labs", "$80"],
  ["1044", "Vale Cycles", "$310"],
];
const invoice = ([number, customer, total]) =>
  h(
    "tr",
    { "data-record": number },
    h(
      "td",
      {},
      h("input", {
        "data-is": `pick-${number}`,
        id: `pick-${number}`,
        type: "checkbox",
        class: "pick",
        "aria-label": "Select",
      }),
    ),
    [`INV-${number}`, customer, total].map((it) => h("td", {}, it)),
    h(
      "td",
      SORTABLE,
      button(`edit-${number}`, "Edit", { id: `edit-${number}`, class: "btn edit" }),
      button(`delete-${number}`, "Delete", { class: "btn danger", "data-testid": `delete-${number}` }),
    ),
  );

const invoices = {
  tree: page(
    "Invoices",
    h(
      "div",
      { class: "toolbar", ...SORTABLE },
      field("filter", "Filter", { placeholder: "Customer or number" }),
      button("export", "Export"),
    ),
    h("table", {}, h("tbody", SORTABLE, INVOICES.map(invoice))),
  ),
  steps: [
    step("filter", fill("INV"), by("placeholder", "Customer or number"), css("#filter"), by("label", "Filter")),
    step(
      "pick-1044",
      TICK,
      css("#pick-1044"),
      role("checkbox", "Select", holding("row", "INV-1044")),
      css("[data-record='1044'] .pick"),
    ),
    step(
      "edit-1041",
      CLICK,
      css("#edit-1041"),
      role("button", "Edit", holding("row", "INV-1041")),
      css("[data-record='1041'] > td > .edit"),
    ),
    step(
      "delete-1042",
      CLICK,
      testid("delete-1042"),
      css("[data-record='1042'] .danger"),
      role("button", "Delete", holding("row", "INV-1042")),
    ),
  ],
};

const PRODUCTS = [
  ["lamp", "Desk lamp", "$40"],
  ["lamp-xl", "Desk lamp XL", "$40"],
  ["mug", "Stone mug", "$12"],
  ["rug", "Wool rug", "$95"],
];
// `data-numbered` test ids go by position, so another card takes one over when the cards move.
const product = ([sku, title, price], at) =>
  h(
    "div",
    { class: "card", "data-record": sku },
    h("h3", {}, title),
    h("p", {}, price),
    h(
      "div",
      { class: "buy", ...SORTABLE },
      button(`add-${sku}`, "Add to cart", {
        id: `add-${sku}`,
        class: "btn add",
        "data-testid": `add-${at}`,
        "data-numbered": "",
      }),
      link(`details-${sku}`, "Details", { "data-testid": `details-${sku}` }),
    ),
  );

const shop = {
  tree: page(
    "Shop",
    choice("sort", "Sort by", ["Newest", "Price"], { "data-testid": "sort" }),
    h("div", { class: "grid", ...SORTABLE }, PRODUCTS.map(product)),
  ),
  steps: [
    step(
      "sort",
      { op: "select", value: "Price" },
      by("label", "Sort by"),
      testid("sort"),
      css("#sort"),
      role("combobox", "Sort by"),
    ),
    step(
      "add-lamp",
      CLICK,
      css("#add-lamp"),
      css("[data-record=lamp] > .buy > .add"),
      role("button", "Add to cart", css("[data-record=lamp]").locator),
    ),
    step("details-mug", CLICK, testid("details-mug"), css("[data-record=mug] .link")),
  ],
};

const team = {
  tree: page(
    "Team",
    h(
      "section",
      SORTABLE,
      h("h2", {}, "Workspace"),
      field("workspace", "Name"),
      button("save-workspace", "Save"),
      button("invite", "Invite member", {
        id: "invite",
        "data-testid": "invite",
        onclick: "document.querySelector('dialog').show()",
      }),
    ),
    h(
      "dialog",
      {},
      h("h2", {}, "New member"),
      h(
        "div",
        { class: "fields", ...SORTABLE },
        field("member", "Name", { placeholder: "Full name" }),
        choice("access", "Access", ["Viewer", "Editor"]),
      ),
      h(
        "div",
        { class: "footer", ...SORTABLE },
        button("cancel", "Cancel"),
        button("save-member", "Save", { id: "save-member", class: "btn primary", "data-testid": "save-member" }),
      ),
    ),
  ),
  steps: [
    step(
      "invite",
      CLICK,
      role("button", "Invite member"),
      css("#invite"),
      testid("invite"),
      by("text", "Invite member"),
    ),
    step("member", fill("Sam"), role("textbox", "Name", "dialog"), css("#member"), by("placeholder", "Full name")),
    step("access", { op: "select", value: "Editor" }, by("label", "Access"), css("#access")),
    step(
      "save-member",
      CLICK,
      role("button", "Save", "dialog"),
      testid("save-member"),
      css(".footer > .primary"),
      css("#save-member"),
    ),
  ],
};

const item = (...link_) => h("li", {}, link(...link_));
const portal = {
  tree: page(
    "Dashboard",
    h(
      "nav",
      { "aria-label": "Main" },
      h(
        "ul",
        { class: "menu", ...SORTABLE },
        item("home", "Home"),
        item("reports", "Reports", { id: "nav-reports", "data-testid": "nav-reports" }),
        item("pricing", "Pricing", { id: "nav-pricing" }),
        item("settings", "Settings", { class: "link settings" }),
      ),
    ),
    h(
      "main",
      SORTABLE,
      h("p", {}, "Three reports are ready."),
      button("alerts", "🔔", { "aria-label": "Notifications", id: "alerts", "data-testid": "alerts" }),
    ),
    h("footer", SORTABLE, link("public-pricing", "Pricing"), link("privacy", "Privacy")),
  ),
  steps: [
    step("reports", CLICK, role("link", "Reports"), testid("nav-reports"), by("text", "Reports"), css("#nav-reports")),
    step("pricing", CLICK, css("#nav-pricing"), role("link", "Pricing", "navigation")),
    step("settings", CLICK, css(".menu > li > .settings"), role("link", "Settings")),
    step("alerts", CLICK, by("label", "Notifications"), css("#alerts"), testid("alerts")),
  ],
};

export const PAGES = { checkout, invoices, shop, team, portal };
