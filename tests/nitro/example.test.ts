import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serveShop } from "../../examples/shop/server.mjs";
import { createApp, FRAMEWORKS, REPOSITORY } from "./apps.ts";

const example = (name) => readFileSync(join(REPOSITORY, "examples/nitro", name), "utf8");

function exampleApp(framework, options) {
  const config = example("nitro.config.ts");
  const forVersion2 = config
    .replace("nitro/config", "nitropack/config")
    .replaceAll("defineConfig", "defineNitroConfig");
  const files = {
    "nitro.config.ts": framework === "nitro" ? config : forVersion2,
    "runners/shop.ts": example("runners/shop.ts"),
  };
  const app = createApp(framework, files, options);
  onTestFinished(app.close);
  return app;
}

test.each(FRAMEWORKS)(
  "the example, with `runners` linked, checks the shop on %s",
  { timeout: 180_000 },
  async (name) => {
    const shop = await serveShop();
    onTestFinished(shop.close);
    const app = exampleApp(name, { linked: true });
    const passed = { region: "eu-west-1", results: [{ name: "asks_for_consent", status: "pass" }] };
    const check = async (server, headers) =>
      (await server.execute({ url: shop.url, runners: ["asksForConsent"] }, { headers })).body;

    const dev = await app.serveDev();
    expect(await check(dev, { authorization: `Bearer ${app.localToken()}` })).toMatchObject(passed);
    await dev.stop();
    await app.deploy();
    expect(await check(await app.serveDeployed({ RUNNERS_ALLOW_TARGETS: "127.0.0.1" }))).toMatchObject(passed);
  },
);

test.each(FRAMEWORKS)("the example compiles, and the config keys are typed, on %s", (framework) => {
  const app = exampleApp(framework, { packages: ["playwright-core"] });
  app.write({
    "typed.ts": `import type { NitroConfig } from "${framework}/types";
      import runners, { type ModuleOptions } from "runners/nitro";
      import orchestrator from "runners/nitro-orchestrator";
      const options: ModuleOptions = { pattern: ["checks/*.ts"], region: "eu" };
      export const good: NitroConfig = { modules: [runners], runners: options };
      export const both: NitroConfig = { modules: [orchestrator], orchestrator: { runners: { eu: "" }, pattern: "" } };
      // @ts-expect-error
      export const list: NitroConfig = { orchestrator: { runners: ["eu"] } };
      // @ts-expect-error
      export const bad: NitroConfig = { runners: { region: 7 } };`,
    "tsconfig.json": JSON.stringify({
      compilerOptions: { strict: true, noEmit: true, skipLibCheck: true, module: "preserve", target: "es2023" },
    }),
  });
  const { status, stdout } = spawnSync(join(REPOSITORY, "node_modules/.bin/tsc"), ["-p", app.root], {
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
