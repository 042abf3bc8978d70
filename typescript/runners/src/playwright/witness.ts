// Keeps what a context's pages did wrong, for the result of a runner that fails.
import type { FailureEvidence } from "@runner-kit/native/types/runner";
import type { BrowserContext, Request } from "playwright-core";

const KEPT_LINES = 50;
const KEPT_CHARS = 4000;
const SCREENSHOT_PATIENCE_MS = 1000;

function keep(lines: string[], line: string): void {
  if (lines.push(line.slice(0, KEPT_CHARS)) > KEPT_LINES) lines.shift();
}

export function witness(context: BrowserContext): () => Promise<FailureEvidence> {
  const [consoleErrors, failedRequests]: [string[], string[]] = [[], []];
  function noteRequest(request: Request, problem?: string): void {
    // A query or credentials may hold a secret, and here we do not know which.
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
    const shot = context.pages().at(-1)?.screenshot({ type: "jpeg", quality: 60, timeout: SCREENSHOT_PATIENCE_MS });
    return { screenshot: (await shot?.catch(() => undefined))?.toString("base64"), consoleErrors, failedRequests };
  };
}
