import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "./support/folders.ts";
import { circlesIn, rustImports, typescriptImports } from "./support/imports.ts";
import { project } from "./support/projects.ts";
import { compileStrict } from "./support/typecheck.ts";

const ROOT = join(import.meta.dirname, "..");
const sourcesIn = (parent) => readdirSync(join(ROOT, parent)).map((name) => `${parent}/${name}/src`);

test.each([...sourcesIn("core"), "bindings-node/src"])("%s has no circle of files", (folder) => {
  expect(circlesIn(rustImports(join(ROOT, folder)))).toEqual([]);
});

test.each([...sourcesIn("typescript"), "typescript/studio/app", "core/browser/injected"])(
  "%s has no circle of files",
  (folder) => expect(circlesIn(typescriptImports(join(ROOT, folder)))).toEqual([]),
);

test("a circle is found through a re-export, a nested list or a path in code", () => {
  const folder = tempFolder({
    "lib.rs": "mod a;\nmod b;\nmod c;\npub use a::A;",
    "a.rs": "use crate::{b::{self, B}};\npub struct A;",
    "b/mod.rs": "mod inner;\npub use inner::B;",
    "b/inner.rs": "pub struct B(crate::A);",
    "c.rs": "use super::A;",
  });
  expect(circlesIn(rustImports(folder))).toEqual([expect.stringMatching(/a\.rs -> .*inner\.rs/)]);
});

// The packages skip this check, and there a name that header.d.ts lacks would be `any`.
test("the addon's declarations name only types that exist", () => {
  const folder = project({ "src/use.ts": `export type { Tasks } from "@runner-kit/native";` });
  expect(() => compileStrict(join(folder, "src"), { skipLibCheck: false })).not.toThrow();
});
