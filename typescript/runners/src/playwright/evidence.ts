// Keeps what a context's pages did wrong, for the result of a runner that fails.
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Page, Request } from "playwright-core";
import type { PageEvidence } from "../scope.js";

const KEPT_LINES = 50;
const KEPT_CHARS = 4000;
const SCREENSHOT_TIMEOUT_MS = 2500;
const TALLEST_PICTURE = 5000;

/** All the text that a picture of a document could show. A password field shows none. */
const SHOWN_TEXT = `(function read(root) {
  const texts = [...root.children].map((child) => child.innerText ?? child.textContent);
  for (const element of root.querySelectorAll("*")) {
    if (element.shadowRoot) texts.push(read(element.shadowRoot), element.shadowRoot.textContent);
    if (element.matches("textarea, input:not([type=password], [type=hidden])")) texts.push(element.value);
  }
  return texts.join("\\n");
})(document)`;

/** The document's text as it is written, since a secret that CSS has put in capitals would not be masked. */
const PAGE_TEXT = `(function read(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches("script, style, noscript, textarea")) return "";
  const { display, visibility } = getComputedStyle(node);
  if (display === "none" || visibility !== "visible") return "";
  const assigned = node.assignedNodes?.() ?? [];
  const text = [...(assigned.length ? assigned : (node.shadowRoot ?? node).childNodes)].map(read).join("");
  return /^(inline|contents)$/.test(display) && node.localName !== "br" ? text : "\\n" + text + "\\n";
})(document.body)`;

/** A query may hold a token that we do not know of. */
function withoutQuery(address: string): string {
  const { origin, protocol, pathname } = new URL(address);
  return `${origin === "null" ? protocol : origin}${pathname}`;
}

function keep(lines: string[], line: string): void {
  // The ellipsis tells the engine that a secret may have been cut in two.
  const kept = line.length > KEPT_CHARS ? `${line.slice(0, KEPT_CHARS - 1)}…` : line;
  if (lines.push(kept) > KEPT_LINES) lines.shift();
}

/** Which element failed is not known, so this takes in as much of the page around the viewport as it can. */
async function screenshot(page: Page): Promise<string> {
  const [x, top, width] = await page.evaluate<[number, number, number]>("[scrollX, scrollY, innerWidth]");
  const clip = { x: Math.max(0, x), y: Math.max(0, top - TALLEST_PICTURE / 2), width, height: TALLEST_PICTURE };
  const options = { type: "jpeg", quality: 60, fullPage: true, clip, timeout: SCREENSHOT_TIMEOUT_MS } as const;
  return (await page.screenshot(options)).toString("base64");
}

/** The picture goes with its text, by which the engine decides whether it shows a secret. */
async function look(page: Page): Promise<{ screenshot: string; pageText: string; shownText: string }> {
  // A frame with no address has not loaded, and would never answer.
  const frames = page.frames().filter((frame) => frame.url());
  const [image, pageText, ...texts] = await Promise.all([
    screenshot(page),
    page.evaluate<string>(PAGE_TEXT),
    ...frames.map((frame) => frame.evaluate<string>(SHOWN_TEXT)),
  ]);
  const lines = pageText.split("\n").filter((line) => line.trim());
  return { screenshot: image, pageText: lines.join("\n"), shownText: [pageText, ...texts].join("\n") };
}

export function collectEvidence(context: BrowserContext): () => Promise<PageEvidence> {
  const [consoleErrors, failedRequests]: [string[], string[]] = [[], []];
  function noteRequest(request: Request, problem?: string): void {
    keep(failedRequests, `${request.method()} ${withoutQuery(request.url())}: ${problem}`);
  }
  context.on("console", (message) => message.type() === "error" && keep(consoleErrors, message.text()));
  context.on("weberror", (thrown) => keep(consoleErrors, String(thrown.error())));
  context.on("requestfailed", (request) => noteRequest(request, request.failure()?.errorText));
  context.on(
    "response",
    (answer) => answer.status() >= 400 && noteRequest(answer.request(), `HTTP ${answer.status()}`),
  );
  return async () => {
    const page = context.pages().at(-1);
    const givingUp = sleep(SCREENSHOT_TIMEOUT_MS, undefined, { ref: false });
    const seen = page && (await Promise.race([look(page).catch(() => undefined), givingUp]));
    const { shownText, ...shown } = seen ?? {};
    const pageUrl = page && withoutQuery(page.url());
    return { evidence: { ...shown, pageUrl, consoleErrors, failedRequests }, shownText };
  };
}
