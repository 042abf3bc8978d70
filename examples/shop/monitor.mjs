// The recording becomes a monitor, whose alerts come to a local webhook.
import { on, once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { serve } from "./commands.mjs";

const PATIENCE_MS = 120_000;

/** Breaks the shop and mends it while a monitor watches. Gives the address of the dashboard. */
export async function watchOutage(shop, project) {
  const webhook = createServer().unref();
  await once(webhook.listen(0, "127.0.0.1"), "listening");
  const requests = on(webhook, "request", { signal: AbortSignal.timeout(PATIENCE_MS) });
  const config = `export default {
  monitors: [{ name: "checkout", runner: "purchase", every: "3s", regions: ["eu", "us"], timeout: 15000 }],
  alerts: [{ webhook: "http://127.0.0.1:${webhook.address().port}" }],
};
`;
  writeFileSync(join(project.cwd, "runners.config.mjs"), config);
  console.log(`$ cat runners.config.mjs\n${config}$ runners serve`);
  const address = await serve(project);

  async function expectAlert(expected) {
    const [request, response] = (await requests.next()).value;
    const { type, monitor, regions, message } = await json(request);
    response.end();
    console.log(`Alert: ${monitor} ${type} in ${regions.join(", ")}. ${message}`);
    if (type !== expected) throw new Error(`the alert was ${type} instead of ${expected}`);
  }
  await expectAlert("down");
  console.log("The shop is mended.");
  shop.release.isCheckoutBroken = false;
  await expectAlert("recovered");
  await requests.return();
  webhook.on("request", (_, response) => response.end());
  return `${address}/api/orchestrator/ui?monitor=checkout#token=${project.env.RUNNERS_TOKEN}`;
}
