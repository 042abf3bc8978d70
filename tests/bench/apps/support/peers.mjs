// Other tools that show a page to a model. Each attaches to a running browser.
// `open` and `act` give the tool's `answer`, and any snapshot that it has `offered` with it.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { connect } from "../../support/mcp-client.mjs";
import { locate, perform } from "../../support/playwright-steps.mjs";
import { startProgram } from "./runner-process.mjs";

const PLAYWRIGHT = join(dirname(createRequire(import.meta.url).resolve("playwright-core/package.json")), "cli.js");

const TOOL_CALLS = {
  check_box: (target) => ["browser_click", { target }],
  click: (target, { click_count }) => ["browser_click", { target, doubleClick: click_count === 2 }],
  fill: (target, { value }) => ["browser_type", { target, text: value }],
  hover: (target) => ["browser_hover", { target }],
  press: (_, { key }) => ["browser_press_key", { key }],
  select: (target, { value }) => ["browser_select_option", { target, values: [value] }],
};

export async function playwrightMcp(port, folder) {
  const args = [PLAYWRIGHT, "mcp", "--cdp-endpoint", `http://127.0.0.1:${port}`, "--timeout-action", "10000"];
  const server = startProgram(process.execPath, args, folder);
  const call = await connect(server);
  async function use(tool, input) {
    const answer = await call(tool, input);
    const file = answer.match(/\[Snapshot\]\((.+)\)/)?.[1];
    return { answer, offered: file ? readFileSync(join(folder, file), "utf8") : "" };
  }
  return {
    open: (url) => use("browser_navigate", { url }),
    act: async (page, { op, ...args }) => use(...TOOL_CALLS[op](args.locator && `${await locate(page, args)}`, args)),
    showTab: (index) => call("browser_tabs", { action: "select", index }),
    snapshot: () => call("browser_snapshot", {}),
    close: () => server.finish(),
  };
}

/** Its locators have no scopes, so Playwright acts in its place. Its own answer to an action is one word. */
export function agentBrowser(port, folder) {
  const program = process.env.AGENT_BROWSER ?? "agent-browser";
  const options = { cwd: folder, env: { ...process.env, AGENT_BROWSER_SOCKET_DIR: folder }, timeout: 30_000 };
  const run = async (...args) => (await promisify(execFile)(program, ["--cdp", `${port}`, ...args], options)).stdout;
  return {
    open: async (url) => ({ answer: await run("open", url) }),
    async act(page, { op, ...args }) {
      await perform(page, { primitive: op, args });
      return { answer: "" };
    },
    showTab: async (index) => run("tab", (await run("tab")).match(/(?<=\[)t\d+(?=\])/g)[index]),
    // The short form leaves out the plain text that an assertion is about.
    snapshot: (needsText) => run("snapshot", needsText ? "--compact" : "--interactive"),
    close: () => run("close"),
  };
}
