// Tries Chrome and the store as a real run would.
import { once } from "node:events";
import { accessSync, constants, existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, resolve } from "node:path";
import { runUnattended } from "@runner-kit/internal/replay";
import { runTask } from "@runner-kit/internal/task";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import { storeOf } from "../orchestrator/handler.js";
import { rebuild } from "../rebuild-error.js";
import type { Finding } from "./finding.js";

/** The script that the engine puts in each page uses `URL.parse`. */
const OLDEST_CHROME = 135;
const GET_BROWSER = "Run `npx runners doctor --fetch-browser`, install Chrome or Chromium, or set CHROME_PATH.";
const REPORT = `fetch("/?width=" + document.querySelector("span").offsetWidth).then(() => true)`;

/** Replays one step on a page of our own, which tells what it found. */
async function visit(): Promise<{ version: number; hasFonts: boolean }> {
  const seen = { version: 0, hasFonts: false };
  const server = createServer(({ url = "", headers }, response) => {
    seen.version = Number(/Chrome\/(\d+)/.exec(headers["user-agent"] ?? "")?.[1]);
    seen.hasFonts ||= /width=[1-9]/.test(url);
    response.writeHead(200, { "content-type": "text/html" }).end("<span>Text</span>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const blocks = [{ block_type: "frontend", actions: [{ primitive: "evaluate", args: { js: REPORT } }] }];
  const header = `---\nname: doctor\nbase_url: http://127.0.0.1:${(server.address() as AddressInfo).port}\n---`;
  const source = `${header}\n\n## Blocks\n\n\`\`\`json\n${JSON.stringify(blocks)}\n\`\`\`\n`;
  const { cases } = await runUnattended({ command: "check", path: "doctor.md", source }).finally(() => server.close());
  if (cases[0]?.status !== "pass" && !(seen.version < OLDEST_CHROME && seen.version))
    throw new Error(cases[0]?.errorMessage);
  return seen;
}

function examineSandbox(): Finding {
  if (native.isSandboxWorthTrying()) return { subject: "Sandbox", says: "is on" };
  const remedy =
    process.getuid?.() === 0 ? "Run as a user other than root" : "Allow this user to create user namespaces";
  const cure = `${remedy}. Until then your own checks run without it, and strangers' are refused.`;
  return { subject: "Sandbox", says: "is off", cure, isWarning: true };
}

export async function examineBrowser(): Promise<Finding[]> {
  try {
    const [path, { version, hasFonts }] = [native.findBrowser(true), await visit()];
    const cure = version < OLDEST_CHROME ? `${OLDEST_CHROME} is the oldest that works. ${GET_BROWSER}` : undefined;
    const fonts = hasFonts
      ? { says: "text is drawn" }
      : { says: "text has no size", cure: "Install a font, such as fonts-liberation." };
    return [
      { subject: "Chrome", says: `${version}, at ${path}`, cure },
      ...(cure ? [] : [examineSandbox(), { subject: "Fonts", ...fonts }]),
    ];
  } catch (error) {
    const says = messageOf(error);
    const lacksLibrary = says.includes("shared libraries");
    const cure = lacksLibrary
      ? "Install that library. `apt-get install chromium` brings all that Chrome needs."
      : GET_BROWSER;
    return [{ subject: "Chrome", says, cure }];
  }
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

/** Changes nothing, and starts no job. */
export async function examineStore(given: string | undefined): Promise<Finding> {
  const { store } = storeOf(given);
  const isFile = !store.includes("://") && store !== ":memory:";
  try {
    if (isFile) accessSync(nearestExisting(dirname(resolve(store))), constants.W_OK);
    if (isFile && !existsSync(store)) return { subject: "Store", says: `${store} will be made by \`runners serve\`` };
    if (isFile) accessSync(store, constants.W_OK);
    await runTask((tasks) => native.tryStore(tasks, store), { rebuild });
    return { subject: "Store", says: `${store.includes("://") ? "PostgreSQL" : store} answers` };
  } catch (error) {
    return {
      subject: "Store",
      says: messageOf(error),
      cure: "Mend that, or name another in --store or RUNNERS_STORE.",
    };
  }
}
