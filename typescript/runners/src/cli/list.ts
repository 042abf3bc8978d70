import { relative } from "node:path";
import { plain } from "@runner-kit/bridge/terminal";
import { NoRunnersFoundError } from "../errors.js";
import { exitOnSignals } from "./exit.js";
import { openProject } from "./pool.js";

/** Gives the exit status. */
export async function list(flags: { json?: boolean }): Promise<number> {
  exitOnSignals();
  const { files, patterns } = await openProject(undefined, 1);
  if (!files.length) throw new NoRunnersFoundError(patterns);
  const runners = files.flatMap(({ path, runners }) =>
    runners.map(({ name, line, description }) => ({ name, file: relative(process.cwd(), path), line, description })),
  );
  const width = runners.reduce((widest, { name }) => Math.max(widest, name.length), 0);
  const lines = runners.map(({ name, file, line, description = "" }) =>
    plain(`${name.padEnd(width)}  ${file}:${line}  ${description}`).trimEnd(),
  );
  process.stdout.write(`${flags.json ? JSON.stringify(runners, null, 2) : lines.join("\n")}\n`);
  return 0;
}
