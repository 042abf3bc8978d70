import { aptInstall, isInstalled, isRootOnDebian } from "./commands.mjs";

const PACKAGES = { Xvfb: "xvfb", xdotool: "xdotool", chromium: "chromium" };

/** The packages that the tests of recording by hand still lack. */
export function missingForDesktop() {
  return Object.entries(PACKAGES).flatMap(([program, name]) => (isInstalled(program) ? [] : [name]));
}

/** Installs them where it can. The tests report their absence. */
export function ensureDesktop() {
  const missing = isRootOnDebian() ? missingForDesktop() : [];
  if (!missing.length) return;
  console.error(`setup: installing Debian's ${missing.join(", ")}`);
  try {
    aptInstall(...missing);
  } catch (error) {
    console.error(`setup: going on without them: ${error.message}`);
  }
}
