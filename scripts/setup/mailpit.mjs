import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { isInstalled, ROOT, runStep } from "./commands.mjs";

const OWN_COPY = join(ROOT, "node_modules/.cache/mailpit");

/** The path of Mailpit, the mail server that the alert tests use, if there is one. */
export function findMailpit() {
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(OWN_COPY, "bin")];
  return folders.map((folder) => join(folder, "mailpit")).find(existsSync);
}

/** Installs conda-forge's build where there is micromamba. The tests report its absence. */
export function ensureMailpit() {
  if (findMailpit() || !isInstalled("micromamba")) return;
  console.error("setup: no Mailpit found; installing conda-forge's");
  runStep("micromamba", ["create", "--quiet", "--yes", "--prefix", OWN_COPY, "--channel", "conda-forge", "mailpit"]);
}
