// `--reporter`, for both command lines.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import native from "@runner-kit/native";
import type { Case } from "@runner-kit/native/types/replay";
import { InvalidArgumentError, Option } from "commander";
import { toJson } from "./json.js";
import { messageOf } from "./values.js";

export interface Reporter {
  isHtml: boolean;
  path: string;
}

export function reporterOption(): Option {
  const description = "write report.html or junit.xml, or the named file; may be repeated";
  return new Option("--reporter <html|junit[=file]>", description).argParser((text, earlier: Reporter[] = []) => {
    const [, kind, path] = /^(html|junit)(?:=(.+))?$/.exec(text) ?? [];
    if (!kind) throw new InvalidArgumentError("It must be html or junit, with or without =<file>.");
    return [...earlier, { isHtml: kind === "html", path: path ?? (kind === "html" ? "report.html" : "junit.xml") }];
  });
}

/** A trace is read in the HTML report, so asking for one asks for that too. */
export function reportersOf({ reporter, trace }: { reporter?: Reporter[]; trace?: boolean }): Reporter[] | undefined {
  const needsHtml = trace && !reporter?.some(({ isHtml }) => isHtml);
  return needsHtml ? [...(reporter ?? []), { isHtml: true, path: "report.html" }] : reporter;
}

/** Tells whether all were written. */
export function writeReports(reporters: Reporter[] | undefined, title: string, cases: Case[]): boolean {
  const date = new Date(performance.timeOrigin).toISOString();
  const written = reporters?.map(({ isHtml, path }) => {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, native.renderReport(toJson({ title, date, cases }), isHtml));
      process.stderr.write(`Report: ${path}\n`);
      return true;
    } catch (error) {
      process.stderr.write(`error: cannot write the report ${path}: ${messageOf(error)}\n`);
      return false;
    }
  });
  return !written?.includes(false);
}

/** A run that gave no results must not leave an earlier report in place. */
export function reportBreakdown(reporters: Reporter[] | undefined, title: string, errorMessage: string): void {
  writeReports(reporters, title, [{ name: "The run did not complete", status: "error", durationMs: 0, errorMessage }]);
}
