// Keeps what a context's pages did wrong, for the result of a runner that fails.
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Page, Request } from "playwright-core";
import type { PageEvidence } from "../scope.js";

const KEPT_LINES = 50;
const KEPT_CHARS = 4000;
const SCREENSHOT_TIMEOUT_MS = 2500;

/** All the text that a picture of a document could show. A password field shows none. */
const SHOWN_TEXT = `(function read(root) {
  const texts = [...root.children].map((child) => child.innerText ?? child.textContent);
  for (const element of root.querySelectorAll("*")) {
    if (element.shadowRoot) texts.push(read(element.shadowRoot), element.shadowRoot.textContent);
    if (element.matches("textarea, input:not([type=password], [type=hidden])")) texts.push(element.value);
  }
  return texts.join("\\n");
})(document)`;

function keep(lines: string[], line: string): void {
  // The ellipsis tells the engine that a secret may have been cut in two.
  const kept = line.length > KEPT_CHARS ? `${line.slice(0, KEPT_CHARS - 1)}…` : line;
  if (lines.push(kept) > KEPT_LINES) lines.shift();
}

/** The picture goes with its text, by which the engine decides whether it shows a secret. */
async function picture(page: Page): Promise<{ screenshot: string; shownText: string }> {
  // A frame with no address has not loaded, and would never answer.
  const frames = page.frames().filter((frame) => frame.url());
  const [image, ...texts] = await Promise.all([
    page.screenshot({ type: "jpeg", quality: 60, timeout: SCREENSHOT_TIMEOUT_MS }),
    ...frames.map((frame) => frame.evaluate<string>(SHOWN_TEXT)),
  ]);
  return { screenshot: image.toString("base64"), shownText: texts.join("\n") };
}

export function collectEvidence(context: BrowserContext): () => Promise<PageEvidence> {
  const [consoleErrors, failedRequests]: [string[], string[]] = [[], []];
  function noteRequest(request: Request, problem?: string): void {
    // A query may hold a token that we do not know of.
    const { origin, pathname } = new URL(request.url());
    keep(failedRequests, `${request.method()} ${origin}${pathname}: ${problem}`);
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
    const seen = page && (await Promise.race([picture(page).catch(() => undefined), givingUp]));
    return { evidence: { screenshot: seen?.screenshot, consoleErrors, failedRequests }, shownText: seen?.shownText };
  };
}
