// Walks each app's flows on Playwright, and keeps the pages that they pass through.
import { setTimeout as sleep } from "node:timers/promises";
import { withApp } from "../apps/support/app-process.mjs";
import { digest, ENV } from "../apps/support/environment.mjs";
import { STEP_LIMIT_MS } from "../apps/support/record.mjs";
import { fillPlaceholders, perform } from "../support/playwright-steps.mjs";
import { cached } from "./cache.mjs";
import { freezePage } from "./page/freeze.mjs";

const commandsOf = (flow) => JSON.parse(JSON.stringify(flow.commands).replaceAll("{{unique}}", "k3f9a2bq"));

async function walk(flow, context, origin) {
  const frozen = [];
  context.setDefaultTimeout(STEP_LIMIT_MS);
  await context.route(
    (url) => url.origin !== origin,
    (route) => route.abort(),
  );
  await context.pages()[0].goto(origin + flow.start);
  for (const { op, ...args } of JSON.parse(fillPlaceholders(JSON.stringify(commandsOf(flow)), origin, ENV))) {
    await sleep(flow.pace_ms);
    const page = context.pages().at(-1);
    // Typing changes too little to make another page.
    if (op !== "fill" || !frozen.length) frozen.push(await page.evaluate(freezePage));
    try {
      await perform(page, { primitive: op, args });
    } catch (error) {
      console.log(`Playwright got no further than ${frozen.length} pages: ${error.message.split("\n")[0]}`);
      break;
    }
  }
  return frozen;
}

const captureFlow = (flow, browser) =>
  withApp(flow, {}, async (origin) => {
    console.log(`Capturing ${flow.id}`);
    const context = (await browser.newPage()).context();
    return walk(flow, context, origin).finally(() => context.close());
  });

/** The app's pages, each with other words than the rest. */
export async function pagesOf(app, browser) {
  const pages = new Map();
  for (const flow of app.flows) {
    const name = `pages/${flow.id}-${digest([commandsOf(flow), app.releases.old, String(freezePage)])}`;
    for (const [at, { text, ...page }] of (await cached(name, () => captureFlow(flow, browser))).entries()) {
      if (!pages.has(text)) pages.set(text, { ...page, name: `${flow.id}#${at + 1}` });
    }
  }
  return [...pages.values()];
}
