import { messageOf } from "@runner-kit/internal/values";
import type { Browser, BrowserContext, BrowserContextOptions, Page } from "playwright-core";
import { currentScope, followScopes, Scope, scopeOf, within } from "../scope.js";
import type { RunnerContext } from "../types.js";
import { sharedBrowser } from "./browser.js";

export { closeBrowser } from "./browser.js";

export type PlaywrightContext = RunnerContext & {
  page: Page;
  /** As it was passed, not the address after redirects. */
  url: string;
  browser: Browser;
  context: BrowserContext;
};

export type PlaywrightOptions = {
  context?: BrowserContextOptions;
  /** Replaces the default wait: `load`, then up to 5 s for a quiet network. */
  waitUntil?: "commit" | "domcontentloaded" | "load" | "networkidle";
};

const QUIET_TIMEOUT_MS = 5000;
const ERROR_RESERVE_MS = 4000;
const PLAYWRIGHT_TIMEOUT_MS = 30_000;

followScopes();

/** For a run whose scope does not follow its code, as when it was the first to import this module. */
function boundTo(scope: Scope, browser: Browser): Browser {
  return new Proxy(browser, {
    get(target, key: keyof Browser) {
      if (key !== "newContext" && key !== "newPage") return target[key];
      return (options?: BrowserContextOptions) => within(currentScope() ?? scope, () => target[key](options));
    },
  });
}

/** Opens `url` in a fresh context, which closes when the runner ends. */
export async function withPlaywright<TContext extends RunnerContext>(
  ctx: TContext,
  url: string,
  options: PlaywrightOptions = {},
): Promise<TContext & PlaywrightContext> {
  if (typeof url !== "string" || !url)
    throw new Error(`withPlaywright needs a URL, but was given ${JSON.stringify(url)}`);
  const scope = scopeOf(ctx) ?? new Scope();
  scope.seenSecrets().addresses.push(url);
  const browser =
    scope.call && currentScope() !== scope ? boundTo(scope, await sharedBrowser()) : await sharedBrowser();
  const context = await within(scope, () => browser.newContext(options.context));
  try {
    const page = await context.newPage();
    await page.goto(url, { waitUntil: options.waitUntil ?? "load" });
    if (!options.waitUntil) {
      await page.waitForLoadState("networkidle", { timeout: QUIET_TIMEOUT_MS }).catch((error: Error) => {
        if (error.name !== "TimeoutError") throw error;
      });
    }
    // Playwright's own limit would come after the runner's, and only its error says what was waited for.
    const left = (scope.deadline ?? 0) - performance.now();
    if (left > 3 * ERROR_RESERVE_MS)
      context.setDefaultTimeout(Math.min(PLAYWRIGHT_TIMEOUT_MS, Math.round(left) - ERROR_RESERVE_MS));
    return { ...ctx, page, url, browser, context };
  } catch (cause) {
    await context.close().catch(() => {});
    if (!scope.proxy || !messageOf(cause).includes("ERR_SOCKS_CONNECTION_FAILED")) throw cause;
    throw new Error(`${url} is unreachable, or leads to a private address that this caller may not use`, { cause });
  }
}
