// Where the build under test is found, and where installs and recordings are kept.
import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** The build is the working folder's, so that one checkout can measure another. */
export const RUNNER = resolve("node_modules/.bin/st4ck-runner");
export const CACHE = resolve(process.env.APPS_CACHE ?? join(tmpdir(), "apps-cache"));
export const ENV = { ...process.env, APPS_CACHE: CACHE, ST4CK_SECRET_PASSWORD: "Corpus-pass-2718" };

export const digest = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 12);

/** Recordings are kept until the addon is built again, unless `APPS_RECORDINGS` names their folder. */
export function recordingsFolder() {
  if (process.env.APPS_RECORDINGS) return resolve(process.env.APPS_RECORDINGS);
  const addon = readdirSync("bindings-node").find((name) => name.endsWith(".node"));
  return join(CACHE, `recordings-${Math.round(statSync(join("bindings-node", addon)).mtimeMs)}`);
}
