// What is done on each page. Both drivers run these steps, and each stage ends in a comparison.
import {
  click,
  css,
  fill,
  label,
  placeholder,
  press,
  role,
  select,
  testid,
  text,
  tick,
  until,
  visible,
} from "../support/steps.ts";

const named = (value, name) => role(value, name, true);
const hidden = (locator) => until("hidden", { locator });
const detached = (locator) => until("detached", { locator });
const inDialog = { scope: "dialog" };

/** `kinds` and `scopes` confine what is compared. A stage with a `scope` compares locators inside it. */
export const flows = {
  bootstrap: {
    scopes: [named("navigation", "Main"), testid("orders"), testid("new-order"), css(".accordion")],
    stages: [
      {
        name: "opening a dropdown",
        steps: [click(named("button", "Reports")), visible(testid("reports-menu"))],
        scope: testid("reports-menu"),
      },
      {
        name: "filling in the form",
        steps: [
          press("Escape"),
          fill(named("textbox", "Email address"), "orders@example.com"),
          fill(label("Street"), "1 Mill Lane"),
          select(label("Carrier"), "Courier"),
          fill(label("Delivery notes"), ""),
          fill(label("Boxes"), "5"),
          tick(label("Gift wrap"), true),
          tick(role("switch"), false),
          click(text("Express")),
          click(named("button", "Urgent")),
        ],
      },
      {
        name: "changing the tab and the accordion",
        steps: [
          click(named("tab", "Held")),
          click(named("button", "Returns")),
          visible(css("#returns.show")),
          hidden(css("#shipping")),
        ],
      },
      {
        name: "opening a modal",
        steps: [
          click(named("button", "Edit"), { scope: named("row", "1002 Desk, oak $310.50 Edit") }),
          visible(css(".modal.opened")),
          fill(label("Email address"), "desk@example.com", inDialog),
        ],
        scope: "dialog",
      },
      {
        name: "closing the modal and an alert",
        steps: [
          click(testid("save"), inDialog),
          click(named("button", "Dismiss")),
          detached(css(".alert")),
          detached(css(".modal-backdrop")),
        ],
      },
    ],
  },

  mui: {
    scopes: [role("banner"), testid("settings"), named("table", "Builds"), role("tablist")],
    stages: [
      {
        name: "opening a select",
        steps: [click(label("Region")), visible(role("listbox"))],
        scope: "listbox",
      },
      {
        name: "choosing, then typing into an autocomplete",
        steps: [
          click(named("option", "Asia")),
          detached(css(".MuiMenu-root")),
          fill(named("combobox", "Languages"), "jav"),
          visible(named("option", "JavaScript")),
        ],
      },
      {
        name: "filling in the form",
        steps: [
          click(named("option", "JavaScript")),
          fill(label("Project name"), "Night owl"),
          fill(placeholder("what is it"), "Two\nlines"),
          tick(label("Nightly builds"), true),
          tick(label("Keep logs"), false),
          tick(named("radio", "Public"), true),
          press("ArrowRight", role("slider")),
          tick(role("checkbox"), true, { scope: named("row", "Select main main Passed 4") }),
          click(named("tab", "Activity")),
        ],
      },
      {
        name: "opening a dialog",
        steps: [click(testid("archive")), fill(label("Reason"), "Replaced", inDialog)],
        scope: "dialog",
      },
      {
        name: "closing the dialog",
        steps: [click(named("button", "Archive"), inDialog), detached(css(".MuiDialog-root"))],
      },
    ],
  },

  shoelace: {
    scopes: [testid("booking"), testid("floor"), testid("room"), css("sl-tab-group"), role("tree")],
    stages: [
      {
        name: "opening a menu",
        steps: [click(named("button", "View")), visible(role("menu"))],
        scope: "menu",
      },
      {
        name: "opening a select",
        steps: [
          click(named("menuitemcheckbox", "Show weekends")),
          hidden(css("sl-menu")),
          click(named("combobox", "Floor")),
          visible(named("option", "First floor")),
        ],
      },
      {
        name: "filling in the form",
        steps: [
          click(named("option", "First floor")),
          hidden(role("listbox")),
          fill(named("textbox", "Meeting title"), "Planning"),
          fill(role("spinbutton"), "9", { scope: testid("seats") }),
          click(text("Projector")),
          press("Space", role("switch")),
          tick(named("radio", "An hour"), true),
          click(named("tab", "Access")),
          click(named("button", "Cancelling")),
        ],
      },
      {
        name: "opening a dialog",
        steps: [click(testid("book")), fill(named("textbox", "Booking code"), "B-12")],
        scope: "dialog",
      },
      {
        name: "closing the dialog",
        steps: [click(named("button", "Confirm")), hidden(role("dialog"))],
      },
    ],
  },

  names: {
    scopes: [],
    stages: [{ name: "changing a value inside a name", steps: [fill(css("#days"), "9")] }],
  },

  large: { kinds: ["role"], scopes: [], stages: [] },

  plain: {
    scopes: [
      named("region", "YAML"),
      named("region", "Ownership"),
      testid("inputs"),
      testid("concealed"),
      role("article"),
    ],
    stages: [
      {
        name: "filling in the form",
        steps: [
          click(text("Shut summary")),
          tick(label("I accept"), true),
          fill(label("Second label"), "- yes: #1"),
          fill(label("Day"), "2025-01-31"),
          fill(named("textbox", "Editor"), "Rewritten"),
          select(label("Toppings"), ["Honey", "Jam"]),
          click(named("button", "Show tip")),
        ],
      },
      {
        name: "opening a dialog",
        steps: [press("Escape"), click(named("button", "Open dialog")), fill(label("Nickname"), "owl", inDialog)],
        scope: "dialog",
      },
      { name: "closing the dialog", steps: [press("Enter"), hidden(css("dialog"))] },
    ],
  },
};
