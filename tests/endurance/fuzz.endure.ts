// Good input, damaged at random, for each parser of ours that Node can call. Any error will do, but not a panic or a hang.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import native from "@runner-kit/native";
import { expect, test } from "vitest";
import { scanSources } from "../../typescript/runners/dist/discovery.js";
import { tempFolder } from "../support/folders.ts";
import { EVENT_STREAM, eventText, run, WIRE, wired } from "../support/model-server.ts";
import { startRecording } from "../support/recording.ts";
import { runnerSource } from "../support/runners-api.ts";
import { calling, tool } from "../support/scripted-model.ts";
import { show } from "./support.ts";

const SEED = Number(process.env.SEED ?? 1);
/** A task says that the engine failed. A plain call throws the panic's own words. */
const PANIC = /The engine failed|called `|out of bounds|out of range for|byte index|attempt to|overflow|cannot access/;
const PIECES = [
  ...["null", "true", "[]", "{}", '""', "-1", "0", "0.5", "1e999", "4294967296", "18446744073709551615", "\\ud800"],
  ...[
    "{{",
    "}}",
    "{{unique}}",
    "{{var.a}}",
    "{{secret.A}}",
    "é",
    "😀",
    "İ",
    "\0",
    "\r",
    "\n",
    "\ufeff",
    "*",
    "\\",
    "```",
  ],
];

/** Gives ever new damaged copies. Most changes swap a whole word or value, so that they get past the JSON parser. */
function* damaged(text, count) {
  let state = SEED;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const pick = (list) => list[below(list.length)];
  const tokens = text.match(/"[^"\n]*"|[\w.]+|./gs);
  const values = tokens.filter((token) => /["\w]/.test(token));
  const places = tokens.flatMap((token, at) => (/["\w]/.test(token) ? at : []));
  const changes = [
    () => pick(PIECES),
    () => pick(values),
    () => JSON.stringify(pick(PIECES)),
    (token, at = below(token.length + 1)) => token.slice(0, at) + pick(PIECES) + token.slice(at + below(3)),
  ];
  while (count--) {
    const copy = [...tokens];
    for (let left = 1 + below(3); left--; ) {
      const at = below(8) ? pick(places) : below(copy.length);
      copy[at] = pick(changes)(copy[at]);
    }
    yield copy.join("");
  }
}

async function fuzz(name, text, count, parse) {
  const tally = { accepted: 0, refused: 0 };
  for (const input of damaged(text, count)) {
    try {
      await parse(input);
      tally.accepted++;
    } catch (error) {
      expect(error.message, input).not.toMatch(PANIC);
      tally.refused++;
    }
  }
  show(name, tally);
  // Damage that is always or never noticed would reach little of a parser.
  expect(Math.min(tally.accepted, tally.refused)).toBeGreaterThan(0);
}

test.each(["0.1.0", "0.2.0"])("a test file of %s", async (version) => {
  const file = join(tempFolder(), "a.md");
  const good = readFileSync(join(import.meta.dirname, "../formats", version, "parcel.md"), "utf8");
  await fuzz(`test file ${version}`, good, 20_000, (text) => {
    writeFileSync(file, text);
    native.exportToPlaywright(file);
  });
});

test("a config with monitors", async () => {
  const monitors = [
    { name: "a", runner: "b", every: "5m", regions: ["eu"], quorum: 1, retries: 2, degradedAfter: "1.5s" },
    { name: "c", runner: "b", cron: "*/5 3 1-9 JAN mon", timezone: "Europe/Oslo", timeout: 100 },
  ];
  const alerts = [{ webhook: "http://127.0.0.1:9/a", secret: "whsec_YWJj" }];
  const good = JSON.stringify({ url: "http://127.0.0.1:9/", regions: { eu: "http://127.0.0.1:9/" }, monitors, alerts });
  await fuzz("config", good, 20_000, (text) => native.checkConfig(text));
});

test("a runner's source", async () => {
  const root = tempFolder();
  const good = `/** Says é. */\n${runnerSource("a")}\nexport const b: Runner<typeof In> = async () => { "use runner" }`;
  await fuzz("source", good, 3000, async (text) => {
    writeFileSync(join(root, "a.ts"), text);
    const [error] = (await scanSources({ root, patterns: "*.ts" })).errors;
    if (error) throw error;
  });
});

test("a line of the protocol", async () => {
  const { runner } = await startRecording("<label>Name <input></label>");
  const good = `{"op":"expect","locator":{"by":"role","value":"textbox","options":{"name":"Name"},"index":0},"value":{"regex":"^$"},"timeout_ms":1}`;
  await fuzz("protocol", good, 3000, async (text) => {
    // With a longer limit, a wrong locator would only take longer to fail.
    const { error } = await runner.ask(
      `${text.replace(/[\r\n]/g, " ").replace(/,"timeout_ms":1}$|}$/, ',"timeout_ms":1}')}\n`,
    );
    if (error) throw new Error(error.detail);
  });
});

test.each(
  ["openai", "responses", "anthropic", "google"].flatMap((vendor) => [
    [vendor, "invoke"],
    [vendor, "stream"],
  ]),
)("a reply of %s to %s", async (vendor, mode) => {
  const { whole, events } = WIRE[vendor]({ text: "né 😀", calls: calling(["t", { n: [1] }]).toolCalls });
  let reply = "";
  const serve = (response) => response.writeHead(200, mode === "stream" ? EVENT_STREAM : {}).end(reply);
  const { runner } = await wired(vendor, [serve], { tools: [tool("t", () => 1)], retry: { maxRetries: 0 } });
  await fuzz(`${vendor} ${mode}`, mode === "stream" ? eventText(events) : JSON.stringify(whole), 2000, (text) => {
    reply = text;
    return run(runner, mode, "hi", { maxSteps: 2 }).catch((error) => {
      if (error.name !== "MaxStepsExceededError") throw error;
    });
  });
});
