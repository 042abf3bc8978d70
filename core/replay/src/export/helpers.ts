// An exported test gets a copy of each of these that it calls. `needs.rs` splits them at blank lines.
import {
  type Download,
  expect,
  type FrameLocator,
  type Locator,
  type Page,
  type Response,
  test,
} from "@playwright/test";

/** Stands for a step that Playwright cannot take. Put your own code in place of each call. */
export function notExported(why: string): void {
  throw new Error(`Not exported: ${why}`);
}

export function secret(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set`);
  return value;
}

/** A secret goes only where it went in the recording. A text is an address, and null the frame with the focus. */
export async function expectOrigin(page: Page, receiver: Locator | string | null, allowed: string): Promise<void> {
  const ofFocus = () => (document.hasFocus() && !document.activeElement?.matches("iframe, frame") ? window.origin : "");
  async function find(): Promise<string | undefined> {
    if (typeof receiver === "string") return new URL(receiver, page.url()).origin;
    if (receiver) return receiver.evaluate(() => window.origin);
    return (await Promise.all(page.frames().map((frame) => frame.evaluate(ofFocus)))).find(Boolean);
  }
  expect(await find(), "the origin that would get the secret").toBe(allowed);
}

export function storedTexts() {
  const texts = new Map<string, string>();
  return {
    set(name: string, value: unknown): void {
      expect(value ?? null, `the value to store as ${name}`).not.toBeNull();
      texts.set(name, typeof value === "string" ? value : JSON.stringify(value));
    },
    get(name: string): string {
      const text = texts.get(name);
      if (text === undefined) throw new Error(`No step has stored ${name}`);
      return text;
    },
  };
}

/** Opens an address, which may be relative to the current one. */
export async function visit(page: Page, address: string, status?: number): Promise<void> {
  expectStatus(await page.goto(new URL(address, page.url()).href), status);
}

export async function moveInHistory(page: Page, way: "goBack" | "goForward", status?: number): Promise<void> {
  const before = page.url();
  const response = await page[way]();
  if (!response) expect(page.url(), `the address after ${way}`).not.toBe(before);
  expectStatus(response, status);
}

export function expectStatus(response: Response | null, status?: number): void {
  if (status) expect(response?.status(), "the page's status").toBe(status);
  else if (response) expect(response.status(), "the page's status").toBeLessThan(400);
}

export function topDialog(root: Page | Locator | FrameLocator): Locator {
  return root.getByRole("dialog").or(root.getByRole("alertdialog")).last();
}

/** The element, or its document if it is a frame. */
export async function inside(scope: Locator, timeout?: number): Promise<Locator | FrameLocator> {
  // The step itself reports a scope that never comes.
  await Promise.allSettled([scope.first().waitFor({ state: "attached", timeout })]);
  return (await scope.and(scope.page().locator("iframe, frame")).count()) ? scope.contentFrame() : scope;
}

/** Whether an assertion holds in time. */
export async function holds(assertion: () => Promise<unknown>): Promise<boolean> {
  try {
    await assertion();
    return true;
  } catch (error) {
    if (/strict mode violation|has been closed|No step has stored|is not set|would get the secret/.test(String(error)))
      throw error;
    return false;
  }
}

/** A failure fails the test, which still goes on. */
export async function softly(step: Promise<unknown>): Promise<void> {
  await expect.soft(step).resolves.toBeUndefined();
}

/** A blank page or an error page lacks an element too, so half of these texts must be there first. */
export async function expectPageWith(page: Page, texts: string[]): Promise<void> {
  const lettersOf = (text: string) => text.toLowerCase().replace(/\P{L}/gu, "");
  async function lacking(): Promise<string[]> {
    const body = page.locator("body");
    const shown = lettersOf((await body.innerText()) + (await body.ariaSnapshot()));
    const absent = texts.filter((text) => !shown.includes(lettersOf(text)));
    return absent.length * 2 > texts.length ? absent : [];
  }
  await expect.poll(lacking, "the texts that the page lacks").toEqual([]);
}

/** Playwright's own `networkidle` holds for good once a page has loaded. */
export async function networkIdle(page: Page, options: { timeout?: number } = {}): Promise<void> {
  let busyAt = Date.now();
  async function quietMs(): Promise<number> {
    if ((await page.requests()).some((it) => !it.existingResponse() && !it.failure())) busyAt = Date.now();
    return Date.now() - busyAt;
  }
  await expect.poll(quietMs, { ...options, intervals: [50] }).toBeGreaterThan(500);
}

/** Code editors and rich-text editors keep their text outside the field that takes the keys. */
export async function fillEditor(editor: Locator, text: string): Promise<void> {
  const field = editor.or(editor.locator("textarea:not([readonly]), [contenteditable=true], [role=textbox]")).last();
  await field.press("ControlOrMeta+a");
  if (!text) return field.press("Backspace");
  // Typed text would be indented, and its brackets closed.
  await field.evaluate((element, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

export async function chooseOption(option: Locator): Promise<void> {
  const index = await option.evaluate((element: HTMLOptionElement) => element.index);
  await option.locator("xpath=ancestor::select").selectOption({ index });
}

/** To a file input, or to the chooser that a click opens. */
export async function upload(target: Locator, files: string[]): Promise<void> {
  if (await target.evaluate((element) => element.matches("input[type=file]"))) return target.setInputFiles(files);
  const [chooser] = await Promise.all([target.page().waitForEvent("filechooser"), target.click()]);
  await chooser.setFiles(files);
}

/** Turns the wheel, by less than one view at a time, until `wanted` shows. */
export async function scrollUntil(page: Page, over: Locator | null, wanted: Locator, x: number, y: number) {
  const { width, height } = await pointAt(page, over);
  const deadline = Date.now() + 30_000;
  while (!(await wanted.count()) && Date.now() < deadline) {
    await page.mouse.wheel(Math.sign(x) * width * 0.8, Math.sign(y) * height * 0.8);
    await page.waitForTimeout(100);
  }
  await wanted.scrollIntoViewIfNeeded({ timeout: 2000 });
}

/** Puts the pointer over an element or the page, and gives the size of its view. */
export async function pointAt(page: Page, over: Locator | null): Promise<{ width: number; height: number }> {
  const view = page.viewportSize() ?? { width: 1280, height: 720 };
  await (over ? over.hover() : page.mouse.move(view.width / 2, view.height / 2));
  const box = (await over?.boundingBox()) ?? view;
  return { width: Math.min(box.width, view.width), height: Math.min(box.height, view.height) };
}

/** A field's value or an element's text, once there is some. */
export async function textOf(target: Locator): Promise<string> {
  const read = () => target.inputValue().catch(async () => (await target.innerText()).replace(/\s+/g, " ").trim());
  await expect.poll(read).not.toBe("");
  return read();
}

/** A script reports a failure with a text that starts with `nf:`. */
export async function checkScript(page: Page, script: string): Promise<unknown> {
  const value = await runScript(page, script);
  if (typeof value === "string" && value.startsWith("nf:")) throw new Error(value);
  return value;
}

/** The script's value. If that is a function, it is called. */
export function runScript(page: Page, script: string): Promise<unknown> {
  return page.evaluate(`((it) => (typeof it === "function" ? it() : it))((0, eval)(${JSON.stringify(script)}))`);
}

/** The page makes the call, so it has the page's cookies and mocks. Gives the reply's text. */
export async function sendRequest(
  page: Page,
  address: string,
  { status, ...init }: { method?: string; headers?: Record<string, string>; body?: string; status?: number } = {},
): Promise<string> {
  const url = new URL(address, page.url());
  const bounds: RequestInit =
    url.origin === new URL(page.url()).origin ? { mode: "same-origin" } : { redirect: "error" };
  const reply = await page.evaluate(
    async (call) => {
      const response = await fetch(call.url, { ...call.init, credentials: "include", cache: "no-store" });
      return { status: response.status, text: await response.text() };
    },
    { url: url.href, init: { ...init, ...bounds } as object },
  );
  if (status) expect(reply.status, `the status of ${url.pathname}`).toBe(status);
  else expect(reply.status, `the status of ${url.pathname}`).toBeLessThan(400);
  return reply.text.trim();
}

/** The part of a JSON text at a path such as `items.0.id`. */
export function pickFrom(json: string, path: string): unknown {
  return path.split(".").reduce((part, key) => part?.[key], JSON.parse(json));
}

/** The tab that a step opens, or the opener if it closes its own, or else the same tab. */
export async function tabAfter(page: Page, step: () => Promise<unknown>, requests: string[] = []): Promise<Page> {
  const opener = await page.opener();
  const opened = page.waitForEvent("popup", { timeout: 0 }).catch(() => undefined);
  const loaded = new Promise<undefined>((done) => page.once("load", () => done(undefined)));
  let patience = 0;
  page.context().on("request", (request) => {
    if (request.isNavigationRequest()) patience = 5000;
  });
  await sending(page, step, requests).catch((error) => {
    if (!page.isClosed()) throw error;
  });
  const pause = (ms: number) => new Promise<undefined>((done) => setTimeout(done, ms));
  // A tab that was opened by another may close itself once it has loaded.
  const stays = Promise.race([loaded.then(() => pause(opener ? 1000 : 0)), pause(1000).then(() => pause(patience))]);
  const tab = await Promise.race([opened, stays]);
  await tab?.waitForLoadState().catch(() => {});
  if (tab && !tab.isClosed()) return tab;
  return page.isClosed() ? (opener ?? page.context().pages()[0]) : page;
}

/** Takes a step, and waits for the app to accept what it sends. */
export async function sending(page: Page, step: () => Promise<unknown>, requests: string[]): Promise<void> {
  const accepted = requests.map(async (request) => {
    const reply = page.context().waitForEvent("response", (response) => isReplyTo(response, request));
    const response = await test.step(`Wait for ${request}`, () => reply);
    expect(response.status(), `the status of ${request}`).toBeLessThan(400);
  });
  await Promise.all([step(), ...accepted]);
}

/** For writes that were still open when the recording went on. The test goes on too, and checks them at its end. */
export function openWrites() {
  const replies: [string, Promise<Response | undefined>][] = [];
  return {
    watch(page: Page, requests: string[]): void {
      for (const request of requests) {
        const predicate = (response: Response) => isReplyTo(response, request);
        const reply = page.context().waitForEvent("response", { predicate, timeout: 0 });
        replies.push([request, reply.catch(() => undefined)]);
      }
    },
    async expectAccepted(): Promise<void> {
      for (const [request, reply] of replies) {
        const response = await test.step(`Wait for ${request}`, () => reply);
        expect(response?.status(), `the status of ${request}`).toBeLessThan(400);
      }
    },
  };
}

/** `*` is any one part of a path. */
export function isReplyTo(response: Response, request: string): boolean {
  const parts = request.split("/").map((part) => (part === "*" ? "[^/]+" : inPattern(part)));
  return new RegExp(`^${parts.join("/")}/?$`).test(
    `${response.request().method()} ${new URL(response.url()).pathname}`,
  );
}

/** By its place in the order of opening, or by its address. */
export async function findTab(page: Page, which: number | RegExp | ((url: URL) => boolean)): Promise<Page> {
  const fits = (tab: Page, index: number) => {
    if (typeof which === "number") return index === which;
    return which instanceof RegExp ? which.test(tab.url()) : which(new URL(tab.url()));
  };
  const matches = () => page.context().pages().filter(fits);
  await expect.poll(() => matches().length, "the tabs that match").toBe(1);
  await matches()[0].bringToFront();
  return matches()[0];
}

/** Gives the tab to go on in. */
export async function closeTab(current: Page, tab = current): Promise<Page> {
  expect(tab.context().pages().length, "the open tabs").toBeGreaterThan(1);
  const opener = await tab.opener();
  await tab.close();
  return tab === current ? (opener ?? tab.context().pages()[0]) : current;
}

/** The steps would otherwise go on in the wrong tab. */
export function expectOneTab(page: Page): void {
  const advice = 'A step opened a tab. Add {"primitive": "tab", "args": {"index": 1}} after it, and export again';
  page.on("popup", (tab) => tab.url().includes("/") && expect.soft(tab.url(), advice).toBeUndefined());
}

export function watchDownloads(page: Page) {
  const files = new Map<Download, { text: string; isChecked: boolean }>();
  async function keep(download: Download): Promise<void> {
    const chunks: Buffer[] = [];
    for await (const chunk of await download.createReadStream()) chunks.push(chunk);
    files.set(download, { text: Buffer.concat(chunks).toString(), isChecked: false });
  }
  // One that fails is never kept, so it meets no expectation.
  const watch = (tab: Page) => tab.on("download", (download) => keep(download).catch(() => {}));
  watch(page).context().on("page", watch);
  return {
    async expect(wanted: { name?: string | RegExp; contains?: string; timeout?: number } = {}): Promise<void> {
      const { name, contains = "", timeout } = wanted;
      const isNamed = (found: string) => (name instanceof RegExp ? name.test(found) : (name ?? found) === found);
      const matches = () =>
        [...files].filter(([it, { text }]) => isNamed(it.suggestedFilename()) && text.includes(contains));
      await expect.poll(() => matches().length, { message: "the downloads that match", timeout }).toBeGreaterThan(0);
      for (const [, file] of matches()) file.isChecked = true;
    },
    dropChecked(): void {
      for (const [download, { isChecked }] of files) if (isChecked) files.delete(download);
    },
  };
}

/** Whole words in any case: "4" is not in "42", "4.50" or "-4". */
export function wholeWords(text: string): RegExp {
  const letter = "(?:(?=[\\0-\\u2e7f])[\\p{L}\\p{N}])";
  const edge = `(?!(?<=${letter})${letter})`;
  const [start, end] = [`${edge}(?!(?<=\\d[.,]|(?:^|\\s)-)\\d)`, `${edge}(?!(?<=\\d)[.,]\\d)`];
  return new RegExp(start + inPattern(text.trim()).replace(/\s+/g, "\\s+") + end, "iu");
}

/** Over the whole address. `**` crosses slashes. */
export function addressGlob(glob: string): RegExp {
  const segments = glob.split("**").map((part) => part.split("*").map((text) => inPattern(text)));
  return new RegExp(`^${segments.map((texts) => texts.join("[^/]*")).join(".*")}$`);
}

export function inPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

export function inAddress(text: string): string {
  if (text === "." || text === "..") throw new Error(`"${text}" would lead to another path`);
  return encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function inSelector(text: string): string {
  return text.replace(/^\d|[^\p{L}\d]/gu, (sign) => `\\${sign.codePointAt(0)?.toString(16)} `);
}

/** Fit for any string or pattern of a script. */
export function inScript(text: string): string {
  return text.replace(/^.|[^a-z\d]/gis, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A number stays a number. */
export function inJson(text: string): string {
  return /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? text : JSON.stringify(text);
}

export function inPath(text: string): string {
  if (/^\.|[/\\]/.test(text)) throw new Error(`"${text}" could lead to another folder or a hidden file`);
  return text;
}
