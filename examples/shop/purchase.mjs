// The commands an agent would send to sign in and buy two things.
import { ACCOUNT } from "./catalogue.mjs";

const role = (value, name) => ({ by: "role", value, options: { name } });
const label = (value) => ({ by: "label", value });

export const INSTRUCTION = "Sign in and buy a mug and a notebook";

export const COMMANDS = [
  { op: "click", locator: role("button", "Accept cookies") },
  { op: "fill", locator: label("Email"), value: ACCOUNT.email },
  { op: "fill", locator: label("Password"), value: ACCOUNT.password },
  { op: "press", key: "Enter" },
  { op: "wait_until", args: { kind: "url", url: "**/products" } },
  { op: "click", locator: role("button", "Add to cart: Stoneware mug") },
  { op: "click", locator: role("button", "Add to cart: Dotted notebook") },
  { op: "click", locator: role("link", "Cart (2)") },
  { op: "click", locator: role("link", "Check out") },
  { op: "fill", locator: label("Address"), value: "1 Example Street" },
  { op: "select", locator: label("Delivery"), value: "express" },
  { op: "check_box", locator: label("I accept the terms"), checked: true },
  { op: "click", locator: role("button", "Place order") },
  { op: "wait_until", args: { kind: "visible", locator: role("heading", "Thank you for your order") } },
  // A string that starts with `nf:` fails the step, which makes this the test's assertion.
  { op: "evaluate", js: `document.querySelector("tfoot td").textContent === "$29.50" || "nf: wrong total"` },
];
