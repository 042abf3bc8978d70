import { once } from "node:events";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { wholeNumber } from "@runner-kit/internal/flags";
import { messageOf } from "@runner-kit/internal/values";
import type { Runner } from "../runner.js";
import { reportBrokenFiles } from "./agent-files.js";
import { CONFIG_NAME, type ConfigFlags, findConfig } from "./config-file.js";
import { note, print } from "./output.js";
import { locate } from "./packages.js";
import { withProject } from "./project.js";

const STUDIO = "@agent-runner/studio";

interface StudioPackage {
  createStudio(runner: Runner, options: { port: number }): Promise<{ url: string; close(): unknown }>;
}

function portOf(text: string): number {
  try {
    return wholeNumber(0, 65535)(text);
  } catch (error) {
    throw new Error(`PORT is "${text}". ${messageOf(error)}`);
  }
}

export function studio(flags: ConfigFlags): Promise<void> {
  if (!findConfig(flags)) note(`Warning: no ${CONFIG_NAME} was found, so Studio starts empty and saves nothing.`);
  return withProject({ ...flags, allowsNoConfig: true }, async (project) => {
    const entry = locate(STUDIO, project.root) ?? locate(STUDIO);
    if (!entry) {
      const checkout = resolve(import.meta.dirname, "../../../..");
      throw new Error(`${STUDIO} is missing. Run "npm install" and "npm run build" in ${checkout} to install it.`);
    }
    await reportBrokenFiles(project);
    const { createStudio }: StudioPackage = await import(pathToFileURL(entry).href);
    const server = await createStudio(project.runner, { port: portOf(process.env.PORT || "4000") });
    await print(`Studio is running at ${server.url}\n`);
    if (!project.signal.aborted) await once(project.signal, "abort");
    await server.close();
  });
}
