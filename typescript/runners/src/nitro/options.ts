import { RunnerConfigError } from "../errors.js";

const isText = (value: unknown): boolean => typeof value === "string";

export function checkPattern(name: string, pattern: unknown): void {
  if (pattern !== undefined && ![pattern].flat().every(isText)) {
    throw new RunnerConfigError(`\`${name}\` in the Nitro config must be a glob or a list of globs`);
  }
}

export function checkText(name: string, value: unknown): void {
  if (value !== undefined && !isText(value)) {
    throw new RunnerConfigError(`\`${name}\` in the Nitro config must be a string`);
  }
}
