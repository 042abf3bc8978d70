// Recorded tests as runners' files, and a page that goes wrong in every way that leaves evidence.
import { expect } from "vitest";
import { block, fill, label, testFile } from "./steps.ts";

export const SECRET = "tulip-8213-ink";
export const SECRET_ENV = { ST4CK_SECRET_PIN: SECRET };
export const fillSecret = fill(label("Pin"), "{{secret.PIN}}");

/** `header` is further lines for the header. */
export const recording = (name, baseUrl, steps, header = "") =>
  testFile(baseUrl, [block(steps)]).replace("name: example\n", () => `name: ${name}\n${header && `${header}\n`}`);

export const TROUBLED = `<h1>Till</h1><img src="/logo.png?key=in-the-query">
  <script>console.error("the till is jammed")</script><script>throw new Error("no paper")</script>`;

/** The start of any JPEG, in base64. */
export const JPEG = expect.stringMatching(/^\/9j\//);

export const TROUBLE = {
  screenshot: JPEG,
  consoleErrors: expect.arrayContaining(["the till is jammed", expect.stringContaining("no paper")]),
  failedRequests: expect.arrayContaining([expect.stringMatching(/^GET http:.*\/logo\.png.*404/)]),
};
