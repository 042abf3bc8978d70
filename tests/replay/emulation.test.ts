import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CONTINUE, startRecording } from "../support/recording.ts";
import { startReplay } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { closedAddress } from "../support/site.ts";
import { block, command, evaluate, testFile } from "../support/steps.ts";

const SETTINGS = [
  ["viewport", "390x844", "390"],
  ["user_agent", "Probe/1.0 (test: yes)", "two\nlines"],
  ["locale", "de-DE", "german!"],
  ["timezone", "Asia/Tokyo", "Mars/Olympus"],
  ["color_scheme", "dark", "blue"],
  ["geolocation", "-33.5,151.25", "91,0"],
];
const flag = (key, value) => `--${key.replace("_", "-")}=${value}`;
const probe = evaluate(`new Promise((resolve, reject) => navigator.geolocation.getCurrentPosition(resolve, reject))
  .then(({ coords }) => saw([
    innerWidth + "x" + innerHeight, navigator.userAgent, navigator.language,
    Intl.DateTimeFormat().resolvedOptions().timeZone,
    matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light", [coords.latitude, coords.longitude],
  ].join("|")))`);

test("the settings reach the page, are kept in the header, and yield to flags in replay", async () => {
  const values = SETTINGS.map(([, value]) => value);
  const { site, runner, file } = await startRecording("", { args: SETTINGS.map(([key, value]) => flag(key, value)) });
  await runner.finish(command(probe), CONTINUE);
  const header = readFileSync(file, "utf8").replaceAll('"', "").split("\n");
  for (const [key, value] of SETTINGS) expect(header).toContain(`${key}: ${value}`);

  await runRunner(["run", "--test-file", file, "--headless", "--viewport", "800x600"]);
  expect(site.seen).toEqual([values.join("|"), values.with(0, "800x600").join("|")]);
});

test.each(SETTINGS)("a bad %s is refused before Chrome starts", async (key, _good, bad) => {
  const env = { CHROME_PATH: "/nonexistent/chrome" };
  const file = testFile(await closedAddress(), [block([])]);
  const [asFlag, inHeader] = await Promise.all([
    startReplay(file, { env, args: [flag(key, bad)] }).finish(),
    startReplay(file.replace("name:", `${key}: ${JSON.stringify(bad)}\nname:`), { env }).finish(),
  ]);
  expect([asFlag.last.error, inHeader.last.error]).toEqual([
    { class: "usage_error", detail: expect.stringContaining(key.replace("_", "-")) },
    { class: "invalid_test_file", detail: expect.stringMatching(`line 2.*${key}`) },
  ]);
});
