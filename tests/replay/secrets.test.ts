import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { field } from "../support/markup.ts";
import { CONTINUE, savedActions, startRecording } from "../support/recording.ts";
import { replaySteps } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { respond, serveSite } from "../support/site.ts";
import { click, command, css, evaluate, fill, label, link, navigate, step, until } from "../support/steps.ts";

// The quotes would show a substitution made before the JSON was parsed.
const PASSWORD = 'sesame-"quoted"';
const NAME = "SIGN_IN_PASSWORD_1";
const form = field("Password", "type=password") + field("New", "type=password") + field("Email");

async function recordSignIn({ args = [], pages = {}, steps = [fill(label("Password"), PASSWORD)] } = {}) {
  const { site, runner, cwd, file } = await startRecording(form, { out: "sign-in.md", args, pages });
  const recorded = await runner.finish(...steps.map(command), CONTINUE);
  expect(recorded.last).toMatchObject({ type: "record_complete", failed_count: 0 });
  site.seen.length = 0;
  const replay = (more = [], env = {}) => runRunner(["run", "--test-file", file, "--headless", ...more], { env });
  return { site, recorded, cwd, file, replay };
}

test("passwords go to an owner-only, git-ignored file, and replay from it", async () => {
  const steps = [
    fill(label("Email"), "a@example.com"),
    fill(label("Password"), PASSWORD),
    fill(label("New"), "sesame-2"),
  ];
  const { site, recorded, cwd, file, replay } = await recordSignIn({ steps });

  expect(recorded.last.secrets).toEqual([NAME, "SIGN_IN_PASSWORD_2"]);
  expect(savedActions(file).map(({ args }) => args.value)).toEqual([
    "a@example.com",
    `{{secret.${NAME}}}`,
    "{{secret.SIGN_IN_PASSWORD_2}}",
  ]);
  expect(readFileSync(file, "utf8")).not.toContain("sesame");
  expect(statSync(join(cwd, ".st4ck/secrets/sign-in.json")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(cwd, ".st4ck/secrets/.gitignore"), "utf8").trim()).toBe("*");

  await replay();
  expect(site.seen).toEqual(["Email=a@example.com", `Password=${PASSWORD}`, "New=sesame-2"]);
});

test("a password is named in any fill and any script that holds it whole, earlier ones too", async () => {
  const steps = [
    fill(label("Email"), "opensesame"),
    evaluate("saw('opensesame')"),
    fill(label("Password"), "opensesame"),
    evaluate('saw("opensesame" + `opensesame`)'),
  ];
  const { site, file, replay } = await recordSignIn({ steps });
  expect(readFileSync(file, "utf8")).not.toContain("opensesame");
  await replay();
  expect(site.seen).toEqual(["Email=opensesame", "opensesame", "Password=opensesame", "opensesameopensesame"]);
});

test("the environment comes before the file, and stands in for it", async () => {
  const { site, cwd, replay } = await recordSignIn();
  await replay([], { [`ST4CK_SECRET_${NAME}`]: "first" });
  rmSync(join(cwd, ".st4ck"), { recursive: true });
  await replay([], { [`ST4CK_SECRET_${NAME}`]: "second" });
  expect(site.seen).toEqual(["Password=first", "Password=second"]);
});

test("a placeholder inside a secret's value is not substituted", async () => {
  const site = await serveSite({ "/": form });
  const env = { [`ST4CK_SECRET_${NAME}`]: "{{base_url}}" };
  await replaySteps(site.url, [fill(label("Password"), `{{secret.${NAME}}}`)], { env });
  expect(site.seen).toEqual(["Password={{base_url}}"]);
});

test("a missing secret is named before the page opens", async () => {
  const site = await serveSite({ "/": form });
  const { code, messages } = await replaySteps(site.url, [fill(label("Password"), `{{secret.${NAME}}}`)]);
  const error = { class: "missing_secret", detail: expect.stringContaining(NAME) };
  expect([code, messages, site.requests]).toEqual([1, [{ type: "runner_error", error }], []]);
});

test("--inline-secrets keeps the password in the test", async () => {
  const { recorded, cwd, file } = await recordSignIn({
    args: ["--inline-secrets"],
    steps: [fill(label("Password"), "sesame")],
  });
  expect([recorded.last.secrets, savedActions(file)[0].args.value, readdirSync(cwd)]).toEqual([
    [],
    "sesame",
    ["sign-in.md"],
  ]);
});

describe("a secret is typed", () => {
  test("into no origin but the recorded one", async () => {
    const { site, replay } = await recordSignIn();
    site.pages["/"] = respond(302, { location: `${site.otherUrl}/elsewhere` });
    site.pages["/elsewhere"] = form;
    const { code, last } = await replay(["--timeout-ms", "3000"]);
    expect([code, site.seen]).toEqual([1, []]);
    expect(last.blocks[0].actions[0].error.detail).toContain(site.otherUrl);
  });

  test("into no frame of another origin", async () => {
    const site = await serveSite({ "/": `<iframe src="OTHER/form"></iframe>`, "/form": form });
    const steps = [fill(label("Password"), `{{secret.${NAME}}}`, { scope: css("iframe"), timeout_ms: 3000 })];
    const { code, last } = await replaySteps(site.url, steps, { env: { [`ST4CK_SECRET_${NAME}`]: PASSWORD } });
    expect([code, site.seen]).toEqual([1, []]);
    expect(last.blocks[0].actions[0].error.detail).toContain(site.otherUrl);
  });

  test("into a separate sign-in origin where it was recorded", async () => {
    const pages = { "/start": `<a href="OTHER/">Sign in</a>` };
    const steps = [navigate("/start"), click(link("Sign in")), fill(label("Password"), PASSWORD)];
    const { site, replay } = await recordSignIn({ pages, steps });
    await replay();
    expect(site.seen).toEqual([`Password=${PASSWORD}`]);
  });

  test("into the origin that --base-url gives", async () => {
    const { site, replay } = await recordSignIn();
    const staging = await serveSite({ "/": form });
    await replay(["--base-url", staging.url]);
    expect([site.seen, staging.seen]).toEqual([[], [`Password=${PASSWORD}`]]);
  });
});

test("a secret stays out of the output, even when the page repeats it", async () => {
  const pages = {
    "/echo": `<p id=echo></p><input id=box type=password
      oninput="console.log(echo.textContent = value);
        history.replaceState(null, '', '?p=' + encodeURIComponent(value))">`,
  };
  const steps = [
    navigate("/echo"),
    fill(css("#box"), 'a "sesame" & more'),
    evaluate("box.value"),
    step("snapshot"),
    step("url"),
  ];
  const { site, recorded, replay } = await recordSignIn({ pages, steps });
  site.pages["/echo"] += `<script>box.addEventListener("input", () => box.value = "nf: " + box.value)</script>`;
  const replayed = await replay();

  expect(replayed.last.blocks[0].error.class).toBe("check_failed");
  for (const { stdout, stderr } of [recorded, replayed]) expect(stdout + stderr).not.toContain("sesame");
});

test("a secret is masked where YAML doubles its quote, and where a message cuts it short", async () => {
  const env = { ST4CK_SECRET_QUOTED: "sesame's: own", ST4CK_SECRET_LONG: `sesame${"-long".repeat(60)}` };
  const { runner } = await startRecording("<button id=echo></button>", { env });
  const { results, stdout, stderr } = await runner.finish(
    ...[
      evaluate('echo.textContent = "a: {{secret.QUOTED}}"'),
      step("snapshot"),
      until("custom", { js: "'{{secret.LONG}}' === ''", timeout_ms: 0 }),
    ].map(command),
  );
  expect(results[1].evidence.result).toContain("a: ********");
  expect(results[2].error.detail).toContain("********…");
  expect(stdout + stderr).not.toContain("sesame");
});

test("the password of a base address stays out of the output", async () => {
  const site = await serveSite({ "/": form });
  const url = site.url.replace("//", "//user:sesame@");
  const recorded = await runRunner(["record", url, "--instruction", "Try", "--headless"], { input: [{ op: "url" }] });
  const replayed = await replaySteps(url, [evaluate("'nf: {{base_url}}'")]);
  expect([recorded.code, replayed.last.blocks[0].error.detail]).toEqual([0, `nf: ${site.url}`]);
  for (const { stdout, stderr } of [recorded, replayed]) expect(stdout + stderr).not.toContain("sesame");
});

test("a password that is a plain word is not named in an earlier fill or in a script", async () => {
  const script = `document.querySelector('[type="password"]').id`;
  const steps = [fill(label("Email"), "password"), fill(label("Password"), "password"), evaluate(script)];
  const saved = savedActions((await recordSignIn({ steps })).file).map(({ args }) => args.value ?? args.js);
  expect(saved).toEqual(["password", `{{secret.${NAME}}}`, script]);
});

test("a password in a script is bound to the page that the script ran on, not the one that it led to", async () => {
  const steps = [fill(label("Password"), "sesame-1"), evaluate(`saw("sesame-1"); location = window.other`)];
  const pages = { "/": `${form}<script>window.other = "OTHER/in"</script>`, "/in": "" };
  const { site, file, replay } = await recordSignIn({ steps, pages });
  expect(readFileSync(file, "utf8")).not.toContain("sesame");
  expect([(await replay()).code, site.seen.at(-1)]).toEqual([0, "sesame-1"]);
});

test.each([
  ["a JSON body", { body: { user: { password: "open sesame&co" } } }],
  ["a form", { body: "name=ann&password=open+sesame%26co" }],
  ["a query", { url: "/in?api_key=open%20sesame%26co" }],
])("a password in %s of a `request` stays out of the file", async (_, args) => {
  const steps = [step("request", { method: "POST", url: "/in", ...args })];
  const { file, replay } = await recordSignIn({ pages: { "/in": "" }, steps });
  expect(readFileSync(file, "utf8")).not.toContain("sesame");
  expect((await replay()).code).toBe(0);
});

test("a password that is shown before it is typed stays out of the file", async () => {
  const page = `${field("Password", "type=password id=secret")}<b onclick="secret.type = 'text'">Show</b>`;
  const { runner, file } = await startRecording(page);
  await runner.finish(command(click(css("b"))), command(fill(label("Password"), PASSWORD)), CONTINUE);
  expect(savedActions(file)[1].args.value).toMatch(/^{{secret\./);
});
