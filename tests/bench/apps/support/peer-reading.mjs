// Walks a flow with another tool, and measures what a model would have to read.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { fillPlaceholders, locate, perform } from "../../support/playwright-steps.mjs";
import { CHROME_PATH } from "../../support/replay-process.mjs";
import { sparePort, withApp } from "./app-process.mjs";
import { ENV } from "./environment.mjs";
import { isUnseen } from "./reading.mjs";
import { STEP_LIMIT_MS } from "./record.mjs";

function noteShownElements() {
  const shown = [...document.querySelectorAll("*")].filter((it) => it.checkVisibility({ visibilityProperty: true }));
  globalThis.shownAtLastReading = new WeakSet(shown);
}

async function needsSnapshot(page, step) {
  if (!step.locator || step.kind === "hidden") return false;
  return (await locate(page, step)).evaluate((element) => !globalThis.shownAtLastReading?.has(element));
}

async function walk(flow, origin, context, peer) {
  let [shown, unseen, page] = ["", 0, context.pages()[0]];
  const parts = { answers: 0, "snapshots for actions": 0, "snapshots for assertions": 0, "snapshots offered": 0 };
  function read(text, part) {
    shown += text;
    parts[part] += text.length;
  }
  function hear({ answer, offered = "" }) {
    read(answer, "answers");
    parts["snapshots offered"] += offered.length;
  }

  hear(await peer.open(origin + flow.start));
  for (const step of JSON.parse(fillPlaceholders(JSON.stringify(flow.commands), origin, ENV))) {
    await sleep(flow.pace_ms);
    if (page !== context.pages().at(-1)) {
      page = context.pages().at(-1);
      hear({ answer: await peer.showTab(context.pages().length - 1) });
    }
    const isWait = step.op === "wait_until";
    if (isWait) await perform(page, { primitive: step.op, args: step });
    if (await needsSnapshot(page, step)) {
      read(await peer.snapshot(isWait), `snapshots for ${isWait ? "assertions" : "actions"}`);
      await page.evaluate(noteShownElements);
    }
    if (isUnseen(step, shown)) unseen++;
    if (!isWait) hear(await peer.act(page, step));
  }
  return { characters: shown.length, unseen, parts };
}

/**
 * `characters` is for a thrifty model, which reads a snapshot only when its next element was not on the page at the
 * last one. So it leaves the offered ones unread.
 */
export const measurePeerReading = (flow, startPeer) =>
  withApp(flow, {}, async (origin) => {
    const [folder, port] = [mkdtempSync(join(tmpdir(), "reading-")), await sparePort()];
    const launch = { executablePath: CHROME_PATH, args: [`--remote-debugging-port=${port}`] };
    const context = await chromium.launchPersistentContext(join(folder, "profile"), launch);
    context.setDefaultTimeout(STEP_LIMIT_MS);
    await context.route(
      (url) => url.origin !== origin,
      (route) => route.abort(),
    );
    try {
      const peer = await startPeer(port, folder);
      return await walk(flow, origin, context, peer).finally(peer.close);
    } finally {
      await context.close();
      rmSync(folder, { recursive: true, maxRetries: 5 });
    }
  });
