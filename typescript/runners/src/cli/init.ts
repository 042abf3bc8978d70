// `runners init`.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { defineConfig } from "../config.js";
import { findConfig } from "./project.js";

const config = (url: string): string => `import { defineConfig } from "runners/config";

export default defineConfig({
  url: ${JSON.stringify(url)},
  // \`runners serve\` keeps these.
  monitors: [{ name: "home", runner: "homePage", every: "1m" }],
  // alerts: [{ slack: process.env.SLACK_URL }],
});
`;

const check = (hasZod: boolean): string => `import type { Runner } from "runners";
${hasZod ? 'import { z } from "zod";\n\nconst Input = z.object({ url: z.string().url() });\n' : ""}
/** The home page answers. */
export const homePage: Runner<${hasZod ? "typeof Input" : "{ url: string }"}> = async (ctx, input) => {
  "use runner";
  const { ok, status } = await fetch(input.url, { signal: ctx.signal });
  return { name: "home page", status: ok ? "pass" : "fail", details: { status } };
};
`;

const WORKFLOW = `name: Checks
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      # Start your app here, unless the config's url is a deployment.
      # Give each secret of a recorded test as ST4CK_SECRET_<NAME>, under env.
      - run: npx --no runners run --retries 1 --reporter junit --reporter html
      - uses: actions/upload-artifact@v4
        if: \${{ !cancelled() }}
        with:
          name: checks
          path: |
            junit.xml
            report.html
`;

function isInstalled(name: string): boolean {
  try {
    return !!createRequire(resolve("package.json")).resolve(name);
  } catch {
    return false;
  }
}

/** Overwrites nothing. Gives the exit status. */
export function init({ url }: { url: string }): number {
  defineConfig({ url });
  const files = {
    [findConfig(undefined) ?? "runners.config.ts"]: config(url),
    "runners/home-page.ts": check(isInstalled("zod")),
    ".github/workflows/checks.yml": WORKFLOW,
  };
  for (const [path, content] of Object.entries(files)) {
    const isNew = !existsSync(path);
    mkdirSync(dirname(path), { recursive: true });
    if (isNew) writeFileSync(path, content, { flag: "wx" });
    process.stdout.write(`${isNew ? "Created" : "Kept your"} ${path}\n`);
  }
  process.stdout.write(`
With your app at ${url}:
  npx runners run
  npx st4ck-runner record ${url} --by-hand --name first
`);
  return 0;
}
