import { relative } from "node:path";
import { columns, plain } from "@runner-kit/internal/terminal";
import { NoRunnersFoundError } from "../errors.js";
import { exitOnSignals } from "./exit.js";
import { openProject } from "./project.js";

/** Gives the exit status. */
export async function list(flags: { json?: boolean }): Promise<number> {
  exitOnSignals();
  const { files, patterns } = await openProject();
  if (!files.length) throw new NoRunnersFoundError(patterns);
  const runners = files.flatMap(({ path, runners }) =>
    runners.map(({ name, line, description }) => ({ name, file: relative(process.cwd(), path), line, description })),
  );
  const rows = runners.map(({ name, file, line, description = "" }) =>
    [name, `${file}:${line}`, description].map(plain),
  );
  process.stdout.write(flags.json ? `${JSON.stringify(runners, null, 2)}\n` : columns(rows));
  return 0;
}
