// The test files in the folder FLOWS, as tests of `@playwright/test`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "@playwright/test";
import { replayOn } from "./playwright-steps.mjs";

const { FLOWS } = process.env;
for (const name of readdirSync(FLOWS).filter((it) => it.endsWith(".md")))
  test(name, ({ page }) => replayOn(page, join(FLOWS, name)));
