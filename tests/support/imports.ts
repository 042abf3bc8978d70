// Which source files import which, and the circles among them.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const RUST_COMMENT_OR_LITERAL = /\/\/.*|r(#+)"[\s\S]*?"\1|r"[^"]*"|'(?:\\.|[^'\\])'|"(?:\\[\s\S]|[^"\\])*"/g;
const RUST_USE = /(pub(?:\([a-z]+\))? )?\buse ([^;]+);/g;

function filesUnder(folder, ending) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => ending.test(file))
    .map((file) => join(folder, file));
}

/** `a::{b, c::{self, d as e}}` as `a::b`, `a::c` and `a::c::d as e`. */
function expandUse(tree) {
  let text = tree.replace(/\s+/g, " ");
  const innermost = /((?:\w+::)+)\{([^{}]*)\}/;
  while (innermost.test(text)) {
    text = text.replace(innermost, (_, prefix, items) => items.replace(/[^\s,][^,]*/g, (item) => prefix + item));
  }
  return text.split(",").flatMap((path) => path.trim().replace(/::self\b/, "") || []);
}

/** A re-export only passes a name on, and unit tests may use anything, so neither counts as a use. */
function readRustModule(file) {
  const source = readFileSync(file, "utf8").replace(RUST_COMMENT_OR_LITERAL, "");
  const [code] = source.split(/^#\[(?:test|cfg\(test\))\]/m);
  const rest = code.replace(RUST_USE, "");
  const used = rest.match(/(?<![:\w])\w+(?:::\w+)+/g) ?? [];
  const imported = new Map();
  for (const [, isReExport, tree] of code.matchAll(RUST_USE)) {
    for (const item of expandUse(tree)) {
      const [path, name = path.split("::").at(-1)] = item.split(" as ");
      imported.set(name, path);
      if (!isReExport || (name !== "*" && new RegExp(`\\b${name}\\b(?!;)`).test(rest))) used.push(path);
    }
  }
  return { file, used, imported };
}

/** Each file of a crate, with the files that define what it names. */
export function rustImports(sourceFolder) {
  const modules = new Map();
  for (const file of filesUnder(sourceFolder, /\.rs$/)) {
    const path = `crate${file.slice(sourceFolder.length)}`.replace(/(\/(lib|mod))?\.rs$/, "");
    modules.set(path.replaceAll("/", "::"), readRustModule(file));
  }

  /** Where the path leads: a module, or the one that defines the item. Undefined for another crate's. */
  function resolve(from, path, hops = 0) {
    let place = { module: from, isItem: false };
    for (const [at, name] of path.split("::").entries()) {
      const { module } = place;
      const imported = modules.get(module).imported.get(name);
      if (name === "crate") place = { module: "crate" };
      else if (name === "super") place = { module: module.replace(/::\w+$/, "") };
      else if (modules.has(`${module}::${name}`)) place = { module: `${module}::${name}` };
      else if (imported && name !== "*" && hops < 8) place = resolve(module, imported, hops + 1);
      else if (name !== "self") place = at === 0 ? undefined : { module, isItem: true };
      if (!place || place.isItem) break;
    }
    return place;
  }

  const fileOf = (from, path) => modules.get(resolve(from, path)?.module)?.file ?? [];
  return new Map([...modules].map(([name, { file, used }]) => [file, used.flatMap((path) => fileOf(name, path))]));
}

/** Each file of a package, with those that it imports by a relative path, for types or values. */
export function typescriptImports(sourceFolder) {
  function importsOf(file) {
    const specifiers = readFileSync(file, "utf8").matchAll(/(?:from |import ?\(?)"(\.[^"]+)"/g);
    return [...specifiers].map(([, path]) => join(dirname(file), path));
  }
  const stem = (file) => file.replace(/\.c?[jt]sx?$/, "");
  return new Map(filesUnder(sourceFolder, /\.c?tsx?$/).map((file) => [stem(file), importsOf(file).map(stem)]));
}

/** Each circle as `a -> b -> a`. A tangle shows at least one of its own. */
export function circlesIn(imports) {
  const [circles, visited] = [[], new Set()];
  function visit(file, trail) {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(" -> "));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of new Set(imports.get(file))) if (next !== file) visit(next, [...trail, file]);
  }
  for (const file of imports.keys()) visit(file, []);
  return circles;
}
