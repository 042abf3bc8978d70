// `runners doctor`. It is a program of its own, since the others cannot start without the engine.
import { createRequire } from "node:module";
import { mark, plain } from "@runner-kit/internal/terminal";
import { messageOf } from "@runner-kit/internal/values";
import { Command } from "commander";
import { fetchBrowser } from "./fetch-browser.js";
import type { Finding } from "./finding.js";

function examineNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const isFit = major > 20 || (major === 20 && minor >= 19);
  return { subject: "Node", says: process.versions.node, cure: isFit ? undefined : "Install Node 20.19 or later." };
}

function examineEngine(): Finding {
  try {
    createRequire(import.meta.url)("@runner-kit/native");
    return { subject: "Engine", says: `loads on ${process.platform} ${process.arch}` };
  } catch (error) {
    return { subject: "Engine", says: messageOf(error), cure: "Install the tarball that was built for this machine." };
  }
}

function show({ subject, says, cure, isWarning }: Finding): void {
  const lines = [`${isWarning ? "!" : mark(!cure)} ${subject}: ${plain(says)}`, ...(cure ? [`  ${cure}`] : [])];
  process.stdout.write(`${lines.join("\n")}\n`);
  if (cure && !isWarning) process.exitCode = 1;
}

async function doctor(flags: { store?: string; fetchBrowser?: string | true }): Promise<void> {
  const basics = [examineNode(), examineEngine()];
  basics.forEach(show);
  if (basics.some(({ cure }) => cure)) return;
  if (flags.fetchBrowser) show(fetchBrowser(flags.fetchBrowser === true ? "stable" : flags.fetchBrowser));
  const { examineBrowser, examineStore } = await import("./examine.js");
  (await examineBrowser()).forEach(show);
  show(await examineStore(flags.store));
}

void new Command("runners doctor")
  .description(
    "Says what is wrong with Node, the engine, Chrome, its sandbox, fonts and the store, and how to mend it.",
  )
  .option("--fetch-browser [version]", "download Chrome for Testing first (default: stable)")
  .option("--store <store>", "as for `runners serve`")
  .action(doctor)
  .parseAsync(process.argv.slice(3), { from: "user" });
