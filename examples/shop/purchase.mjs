// The tool calls that a model would make to sign in and buy a mug.
import { ACCOUNT } from "./catalogue.mjs";

const role = (value, name) => ({ by: "role", value, options: { name } });
const label = (value) => ({ by: "label", value });

export const INSTRUCTION = "Sign in and buy a mug";

export const CALLS = [
  ["click", { locator: role("button", "Accept cookies") }],
  ["fill", { locator: label("Email"), value: ACCOUNT.email }],
  ["fill", { locator: label("Password"), value: "{{secret.PASSWORD}}" }],
  ["click", { locator: role("button", "Sign in") }],
  ["click", { locator: role("button", "Add to cart: Stoneware mug") }],
  ["click", { locator: role("link", "Cart (1)") }],
  ["click", { locator: role("link", "Check out") }],
  ["fill", { locator: label("Address"), value: "1 Example Street" }],
  ["select", { locator: label("Delivery"), value: "express" }],
  ["check_box", { locator: label("I accept the terms"), checked: true }],
  ["click", { locator: role("button", "Place order") }],
  ["wait_until", { kind: "visible", locator: role("heading", "Thank you for your order") }],
];
