// The entry for bundlers, such as Next's, which cannot follow the `require` in index.js.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { locateAddon } from "./locate.js";

// In a bundle `__dirname` is made up, but `import.meta.url` is still that of this file.
const source = dirname(fileURLToPath(import.meta.url));
// Spelt out, so that file tracing copies the addon into a standalone build. A platform's package may hold it instead.
const isInPlace = existsSync(join(source, "runner-kit.node")) || existsSync(join(source, "package.json"));
// webpack fixes the URL when it builds. A standalone server that has moved since runs in its own root.
const moved = source.replace(/^.*?(?=\/node_modules\/)/, () => process.cwd());

const { createRequire } = process.getBuiltinModule("node:module");
export default createRequire(import.meta.url)(locateAddon(isInPlace ? source : moved));
