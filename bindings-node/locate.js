const { existsSync } = require("node:fs");

const PACKAGE = `@runner-kit/native-${process.platform}-${process.arch}`;

/** The platform's package if one is installed, else the addon that was built here. npm has checked its C library. */
exports.locateAddon = function locateAddon(ownFolder = __dirname) {
  const { createRequire } = process.getBuiltinModule("node:module");
  const searched = createRequire(`${ownFolder}/`).resolve.paths(PACKAGE);
  const packages = searched.flatMap((folder) => ["", "-gnu", "-musl"].map((libc) => `${folder}/${PACKAGE}${libc}`));
  const addon = [...packages, ownFolder].map((folder) => `${folder}/runner-kit.node`).find(existsSync);
  if (addon) return addon;
  const advice =
    process.platform === "win32"
      ? "On Windows, use WSL."
      : `In a checkout, run \`npm run build\`. Elsewhere, install a release's tarball of ${PACKAGE}.`;
  throw new Error(`The Runner Kit engine is missing from ${ownFolder}. ${advice}`);
};
