import { validateStandardSchema } from "runners";
import { createHttpRunner } from "runners/http";
import { expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod3";
import { project, runJson, runScript } from "../support/projects.ts";
import { ECHO, echo, execute, runnerSource } from "../support/runners-api.ts";

const HEAD = `import { z } from "zod"; import type { Runner } from "runners";\n`;
/** The source of a schema that marks what it parses, so that a result shows which schema was chosen. */
const marking = (mark) => `z.object({ by: z.string().default("${mark}") })`;
const typed = (name, type) => `export const ${name}: Runner<${type}> = ${ECHO};\n`;
const standard = (validate) => ({ "~standard": { version: 1, vendor: "test", validate } });

test("each runner gets the first schema that its file has", async () => {
  const cwd = project({
    "tsconfig.json": `{ "compilerOptions": { "paths": { "~/*": ["./lib/*"] } } }`,
    "lib/shared.ts": `${HEAD} export const Shared = ${marking("shared")}; export default ${marking("default")};`,
    "runners/order.ts": `${HEAD} const Private = ${marking("type")};
      export const InputSchema = ${marking("InputSchema")};
      export const firstInputSchema = ${marking("fooInputSchema")}, firstSchema = ${marking("fooSchema")};
      export const secondSchema = ${marking("fooSchema")};
      ${["first", "second", "third"].map((name) => typed(name, "typeof Private")).join("")}
      ${typed("fourth", "{ by: string }")}`,
    "runners/types.ts": `${HEAD} const In = ${marking("private")}; export const Public = ${marking("public")};
      const Out = z.object({ absent: z.string() });
      type Alias = z.infer<typeof In>; type AliasOfAlias = Alias;
      ${typed("inferred", "z.infer<typeof In>, z.infer<typeof Out>")} ${typed("asInput", "z.input<typeof In>")}
      ${typed("asOutput", "z.output<typeof In>")} ${typed("aliased", "AliasOfAlias")} ${typed("exported", "typeof Public")}
      export const satisfied = (${ECHO}) satisfies Runner<typeof In>;
      ${typed("declaredLater", "typeof Later")} const Later = ${marking("later")}; // no newline follows`,
    "runners/imported.ts": `${HEAD} import Default, { Shared as Renamed } from "../lib/shared";
      ${typed("imported", "z.infer<typeof Renamed>")} ${typed("importedDefault", "typeof Default")}`,
    "runners/type-only.ts": `${HEAD} import type { Shared } from "~/shared"; import { type Shared as Inline } from "../lib/shared.js";
      ${typed("typeOnly", "z.infer<typeof Shared>")} ${typed("inlineTypeOnly", "typeof Inline")}`,
    "runners/windows.ts":
      `\uFEFF${HEAD}// ünïcödé 🍪\nconst In = ${marking("crlf")};\n${typed("windows", "typeof In")}`.replaceAll(
        "\n",
        "\r\n",
      ),
    "runners/zod3.ts": `${HEAD.replace('"zod"', '"zod3"')} const In = ${marking("zod3")}; ${typed("older", "z.infer<typeof In>")}`,
    "runners/none.ts": `${HEAD} const InputSchema = ${marking("unused")}; const defaults = { by: "not a schema" };
      export const unchecked = ${ECHO}; ${typed("plainValue", "typeof defaults")}`,
  });
  const { results, code } = await runJson(cwd);
  expect(Object.fromEntries(results.map(({ name, details }) => [name, details.input?.by ?? null]))).toEqual({
    first: "fooInputSchema",
    second: "fooSchema",
    third: "type",
    fourth: "InputSchema",
    inferred: "private",
    asInput: "private",
    asOutput: "private",
    aliased: "private",
    exported: "public",
    satisfied: "private",
    declaredLater: "later",
    imported: "shared",
    importedDefault: "default",
    typeOnly: "shared",
    inlineTypeOnly: "shared",
    windows: "crlf",
    older: "zod3",
    unchecked: null,
    plainValue: null,
  });
  expect(code).toBe(0);
});

test("discoverRunnerSchemas gives names, schemas and descriptions", async () => {
  const cwd = project({
    "src/a.ts": `${HEAD} const In = ${marking("private")};\n/** Has a schema. */\n${typed("a", "typeof In")}${runnerSource("b")}`,
  });
  const stdout = await runScript(
    cwd,
    `import { discoverRunnerSchemas } from "runners";
    const found = [...(await discoverRunnerSchemas())];
    console.log(JSON.stringify(found.map(([key, info]) => [key, { ...info, schema: info.schema?.parse({}) }])));`,
  );
  expect(JSON.parse(stdout)).toEqual([
    ["a", { name: "a", schema: { by: "private" }, description: "Has a schema." }],
    ["b", { name: "b" }],
  ]);
});

test("a handler looks for a schema in its option, discovery, the map and then the sources", async () => {
  const source = (name, mark) => `${HEAD} const In = ${marking(mark)}; ${typed(name, "typeof In")}`;
  const cwd = project({
    "src/check.ts": source("check", "source"),
    "found/check.ts": source("check", "discovery"),
    "elsewhere/check.ts": source("check", "pattern"),
  });
  const stdout = await runScript(
    cwd,
    `import { discoverRunners } from "runners"; import { createHttpRunner } from "runners/http"; import { z } from "zod";
    const discovered = (await discoverRunners("found/*.ts")).get("check");
    const check = ${ECHO}, checkSchema = ${marking("map")};
    for (const options of [
      { runners: { check: discovered, checkSchema }, schemas: new Map([["check", { name: "check", schema: ${marking("option")} }]]) },
      { runners: { check: discovered, checkSchema } },
      { runners: { check, checkSchema } },
      { runners: { check, checkSchema, checkInputSchema: ${marking("map-input")} } },
      { runners: { check } },
      { runners: { check }, schemaPattern: "elsewhere/*.ts" },
      { runners: { check }, schemaPattern: "absent/*.ts" },
    ]) {
      const request = new Request("http://localhost/api/runner/execute", {
        method: "POST", headers: { "content-type": "application/json" }, body: '{"runners":["check"]}',
      });
      const { results } = await (await createHttpRunner(options)(request)).json();
      console.log(results[0].details.input?.by ?? "none");
    }`,
  );
  expect(stdout.trimEnd().split("\n")).toEqual([
    "option",
    "discovery",
    "map",
    "map-input",
    "source",
    "pattern",
    "none",
  ]);
});

test("input is a shallow merge, and each runner gets its own copy", async () => {
  const spoil = async (_ctx, input) => Object.assign(input, { status: "pass", a: "spoiled" });
  const handler = createHttpRunner({ runners: { echo, spoil }, trustLocal: true });
  const [first, shared, own] = ["first", "shared", "own"].map((path) => `http://127.0.0.1/${path}`);
  const { body } = await execute(handler, {
    input: { url: first, a: 1, nested: { x: 1 } },
    url: shared,
    runners: ["spoil", "echo", { name: "echo", input: { url: own, nested: { y: null } } }],
  });
  expect(body.results.slice(1).map(({ details }) => details.input)).toEqual([
    { url: shared, a: 1, nested: { x: 1 } },
    { url: own, a: 1, nested: { y: null } },
  ]);
  const empty = await execute(handler, { runners: ["echo", { name: "echo", input: {} }] });
  expect(empty.body.results.map(({ details }) => "input" in details)).toEqual([false, false]);
});

test.each([
  ["Zod 4", z],
  ["Zod 3", z3],
])("a runner receives what %s parsed, and nothing starts if any input is bad", async (_, zod) => {
  const received = [];
  const check = async (_ctx, input) => received.push(input) && { status: "pass" };
  const checkSchema = zod.object({
    day: zod.string().transform(async (text) => new Date(text)),
    tags: zod.array(zod.string()).default([]),
  });
  const handler = createHttpRunner({ runners: { check, checkSchema, other: check, otherSchema: checkSchema } });
  const good = { name: "check", input: { day: "2026-01-02", stripped: true } };

  const refused = await execute(handler, { runners: [good, { name: "other", input: { tags: ["a", 1] } }, "check"] });
  const issue = (...path) => ({ path, message: expect.any(String), code: "invalid_type" });
  expect([refused.status, received]).toEqual([400, []]);
  expect(refused.body).toEqual({
    code: "INPUT_VALIDATION_FAILED",
    message: "Runner input validation failed",
    data: { runnerName: "other", issues: [issue("day"), issue("tags", 1)] },
  });

  await execute(handler, { runners: [good] });
  expect(received).toEqual([{ day: new Date("2026-01-02"), tags: [] }]);
});

test("any Standard Schema works, also a callable one, and an issue with no code is custom", async () => {
  const issues = [{ message: "no", path: [{ key: "list" }, 0] }, { message: "never" }];
  const echoSchema = Object.assign(
    () => {},
    standard(async () => ({ issues })),
  );
  const { body } = await execute(createHttpRunner({ runners: { echo, echoSchema } }), { runners: ["echo"] });
  expect(body.data.issues).toEqual([
    { path: ["list", 0], message: "no", code: "custom" },
    { path: [], message: "never", code: "custom" },
  ]);
  await expect(validateStandardSchema(echoSchema, {})).rejects.toThrow(/^Validation failed: no, never$/);
  expect(await validateStandardSchema(z3.coerce.number(), "4")).toBe(4);
});

test("a schema that throws refuses the input, with no stack", async () => {
  const echoSchema = standard(() => Promise.reject(new Error("validator broke")));
  const { status, body } = await execute(createHttpRunner({ runners: { echo, echoSchema } }), { runners: ["echo"] });
  expect([status, body.data.issues]).toEqual([400, [{ path: [], message: "validator broke", code: "custom" }]]);
});

test("a description from `schemas` is kept when the schema comes from the source", async () => {
  const cwd = project({ "src/check.ts": `${HEAD} const In = ${marking("source")}; ${typed("check", "typeof In")}` });
  const stdout = await runScript(
    cwd,
    `import { createHttpRunner } from "runners/http";
    const schemas = new Map([["check", { name: "check", description: "Checks the till" }]]);
    const handler = createHttpRunner({ runners: { check: ${ECHO} }, schemas });
    console.log(await (await handler(new Request("http://localhost/api/runner/spec.json"))).text());`,
  );
  expect(JSON.parse(stdout).components.schemas.checkInput.description).toBe("Checks the till");
});

test("over HTTP each entry is parsed once, into an object of its own", async () => {
  const [refined, received] = [[], []];
  const check = async (_ctx, input) => received.push(input) && { status: "pass" };
  const checkSchema = z.object({ n: z.number() }).refine(async ({ n }) => refined.push(n));
  const runners = [1, 2, 1].map((n) => ({ name: "check", input: { n } }));
  await execute(createHttpRunner({ runners: { check, checkSchema } }), { runners });
  expect([refined, received]).toEqual([
    [1, 2, 1],
    [{ n: 1 }, { n: 2 }, { n: 1 }],
  ]);
  expect(received[2]).not.toBe(received[0]);
});
