import { spawn } from "node:child_process";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { findMailpit } from "../../scripts/setup/mailpit.mjs";
import { orchestrator, soon } from "../orchestrator/harness.ts";
import { issueCertificate } from "../support/certificates.ts";
import { tempFolder } from "../support/folders.ts";
import { freePort } from "../support/postgres.mjs";
import { cli, project } from "../support/projects.ts";
import { listen } from "../support/runners-api.ts";
import { channel, fickleRegion, monitorOf, YEARLY } from "./harness.ts";

const SECRET = `whsec_${btoa("a made-up key of thirty-two bytes")}`;
const PAGE_TEXT = "<!channel> <b>Café & *bar*</b>\r\nBcc: eve@example.com\r\n.\r\nQUIT";
const MAILPIT = findMailpit();
if (!MAILPIT) console.warn("Skipped the tests of email. Mailpit was not found on PATH.");

async function startMailpit(...flags) {
  const [smtp, http] = [await freePort(), await freePort()];
  const addresses = ["--smtp", `127.0.0.1:${smtp}`, "--listen", `127.0.0.1:${http}`];
  const quiet = ["--disable-version-check", "--smtp-disable-rdns", "--database", `${tempFolder()}/mail.db`];
  const child = spawn(MAILPIT, [...addresses, ...quiet, ...flags], { stdio: "ignore" });
  onTestFinished(() => void child.kill());
  const get = async (path) => (await fetch(`http://127.0.0.1:${http}/api/v1/${path}`)).json();
  await soon(() => get("messages")).toMatchObject({ total: 0 });
  return { port: smtp, get };
}

async function goDown(alerts) {
  const eu = await fickleRegion();
  const steps = [{ title: 'click button "Pay"', passed: false, durationMs: 1 }];
  eu.always = { status: "fail", errorMessage: PAGE_TEXT, details: { steps } };
  const monitors = [{ name: "kjøp", runner: "buy", regions: ["eu"], ...YEARLY }];
  const publicUrl = "https://status.example.com";
  await monitorOf(
    await orchestrator({ store: ":memory:", runners: { eu: eu.url }, monitors, alerts, publicUrl }),
    "kjøp",
  ).run();
}

test("a webhook's signature passes the Standard Webhooks library", async () => {
  const hook = await channel();
  await goDown([{ webhook: hook.url, secret: SECRET }]);
  await soon(() => hook.requests).toHaveLength(1);
  const [{ body, headers }] = hook.requests;
  expect(new Webhook(SECRET).verify(body, headers)).toMatchObject({ id: headers["webhook-id"], type: "down" });
  expect(() => new Webhook(SECRET).verify(body.replace("down", "fine"), headers)).toThrow();
});

test("Slack is told the step, the reason and a link, and a page's text stays text", async () => {
  const slack = await channel();
  await goDown([{ slack: slack.url }]);
  await soon(() => slack.taken).toMatchObject([{ mrkdwn: false }]);
  expect(slack.taken[0].text).toMatch(
    /^kjøp is down \(eu\)\nStep 1, click button "Pay": &lt;!channel&gt; &lt;b&gt;Café &amp; .*ui\?run=run_\S+$/s,
  );
});

test.skipIf(!MAILPIT)("an email says the same, to its recipients alone", async () => {
  const { port, get } = await startMailpit();
  const email = ["ops@example.com", "Night shift <night@example.com>"];
  await goDown([{ email, from: "runners@example.com", smtp: `smtp://127.0.0.1:${port}` }]);
  await soon(() => get("messages")).toMatchObject({ total: 1 });
  const mail = await get("message/latest");
  expect(mail).toMatchObject({ Subject: "kjøp is down", Bcc: [], HTML: "", From: { Address: "runners@example.com" } });
  expect(mail.To.map(({ Address }) => Address)).toEqual(["ops@example.com", "night@example.com"]);
  expect(mail.Text).toContain(`click button "Pay": ${PAGE_TEXT}`);
  expect(mail.Text).toContain("https://status.example.com/api/orchestrator/ui?run=");
});

test.skipIf(!MAILPIT)("an address that the server refuses keeps the email from no other", async () => {
  const { port, get } = await startMailpit("--smtp-allowed-recipients", "^ops@");
  const alerts = [{ email: ["ops@example.com", "gone@example.com"], smtp: `smtp://127.0.0.1:${port}` }];
  expect((await testAlerts(alerts)).stdout).toMatch(/✗ email 1 failed for gone@example.com: .*550/);
  expect((await get("messages")).total).toBe(1);
  expect((await get("message/latest/headers")).Received[0]).toMatch(/^from example.com /);
});

test("Slack gets one alert at a time, and none while it has asked for a pause", async () => {
  const [eu, times] = [await fickleRegion(), []];
  eu.always = { status: "fail" };
  const slack = await listen((_request, response) => {
    response.writeHead(times.push(performance.now()) === 1 ? 429 : 200, { "retry-after": "2" }).end();
  });
  const monitors = ["a", "b"].map((name) => ({ name, runner: "buy", regions: ["eu"], ...YEARLY }));
  const api = await orchestrator({ store: ":memory:", runners: { eu: eu.url }, monitors, alerts: [{ slack }] });
  await Promise.all(monitors.map(({ name }) => monitorOf(api, name).run()));
  await soon(() => times).toHaveLength(3);
  expect([times[1] - times[0] > 1990, times[2] - times[1] > 990]).toEqual([true, true]);
});

const testAlerts = (alerts, env) =>
  cli(project({ "runners.config.mjs": `export default ${JSON.stringify({ alerts })}` }), ["alerts", "test"], env);

test.skipIf(!MAILPIT)("mail goes over TLS with a password, to a server that is trusted", async () => {
  const { rootFile, ...files } = issueCertificate();
  const folder = tempFolder(files);
  const tls = [
    "--smtp-tls-cert",
    `${folder}/cert`,
    "--smtp-tls-key",
    `${folder}/key`,
    "--smtp-require-tls",
    "--smtp-auth-accept-any",
  ];
  const { port, get } = await startMailpit(...tls);
  const env = { RUNNERS_SMTP_URL: `smtps://ann:p%40ss@127.0.0.1:${port}` };
  expect((await testAlerts([{ email: "ops@example.com" }], env)).stdout).toMatch(/✗ email 1 .*certificate/);
  expect((await testAlerts([{ email: "ops@example.com" }], { ...env, NODE_EXTRA_CA_CERTS: rootFile })).code).toBe(0);
  expect((await get("messages")).messages).toMatchObject([{ Username: "ann" }]);
});

test("`runners alerts test` tries each channel, and shows no address", async () => {
  const [good, gone] = [await channel(), await channel([404])];
  const alerts = [{ webhook: { env: "HOOK" } }, { slack: `${gone.url}/services/made-up-key` }];
  const { code, stdout } = await testAlerts(alerts, { HOOK: good.url });
  expect([code, good.taken[0].monitor]).toEqual([1, "sample"]);
  expect(stdout).toBe("✓ webhook 1 took the sample\n✗ slack 1 answered 404: Cannot POST /[redacted]/[redacted]\n");
});
