// What each mode does with a flow, and how it sums up.
// `measure` yields results: `{ note }`, with `isRight` for a verdict, and any figures that `summarize` needs.
import { median } from "../../support/median.mjs";
import { runExported } from "./exported.mjs";
import { measurePeerReading } from "./peer-reading.mjs";
import { agentBrowser, playwrightMcp } from "./peers.mjs";
import { measureReading } from "./reading.mjs";
import { ensureRecorded } from "./record.mjs";
import { onPlaywright, replay } from "./replay.mjs";

const SUITE_COPIES = 8;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const countFailed = (results) => results.filter((it) => it.isRight === false).length;

function countVerdicts(results, { atLeast }) {
  const right = results.filter((it) => it.isRight).length;
  const total = right + countFailed(results);
  return { figure: `${right} of ${total}`, holds: right >= (atLeast ?? Math.max(total, 1)) };
}

async function compareSpeed(flow, rounds, copies) {
  const pairs = [];
  while (pairs.length < rounds) {
    const ours = await replay(flow, { copies });
    const peer = await replay(flow, { copies, replayer: onPlaywright });
    if (!peer.passed) return { note: "left out, since it fails on Playwright" };
    if (!ours.passed) return { isRight: false, note: ours.note };
    pairs.push({ ours: ours.ms, peer: peer.ms });
  }
  const ratio = median(pairs.map(({ ours, peer }) => peer / ours));
  const time = (side) => `${Math.round(median(pairs.map((pair) => pair[side])))} ms`;
  return { ratio, note: `ours ${time("ours")}, Playwright ${time("peer")}, ${ratio.toFixed(2)}x` };
}

/** The rest of a flow, as a test whose `session` is the flow's first steps. */
function signedIn(flow) {
  const [first, rest] = [flow.commands.slice(0, flow.sign_in_steps), flow.commands.slice(flow.sign_in_steps)];
  const arrival = { op: "wait_until", kind: "visible", locator: rest[0].locator };
  return { ...flow, commands: rest, signIn: { ...flow, commands: [...first, arrival] } };
}

function meanRatio(results, { atLeast = 0 }) {
  const logarithms = results.filter((it) => it.ratio).map((it) => Math.log(it.ratio));
  const ratio = Math.exp(sum(logarithms) / logarithms.length);
  const failed = countFailed(results);
  return {
    figure: `${ratio.toFixed(2)}x over ${logarithms.length} flows, ${failed} failed`,
    holds: ratio >= atLeast && !failed,
  };
}

function reading(measureFlow) {
  return {
    needsNoRecording: true,
    async *measure(flow) {
      yield measureFlow(flow).then(
        (it) => ({ ...it, note: `${it.characters} characters, ${it.unseen} steps unseen` }),
        (error) => ({ isRight: false, note: error.message }),
      );
    },
    summarize(results, { atMost = Infinity }) {
      const readings = results.filter((it) => it.characters);
      const mean = (read) => Math.round(sum(readings.map(read)) / readings.length);
      const [characters, unseen] = [mean((it) => it.characters), sum(readings.map((it) => it.unseen))];
      const parts = Object.keys(readings[0]?.parts ?? {}).map((part) => `; ${part} ${mean((it) => it.parts[part])}`);
      return {
        figure: `${characters} characters a flow, ${unseen} steps unseen in ${readings.length} flows${parts.join("")}`,
        holds: characters <= atMost && unseen <= readings.length / 2 && !countFailed(results),
      };
    },
  };
}

export const MODES = {
  same: {
    async *measure(flow, rounds) {
      for (let round = 0; round < rounds; round++) {
        const { passed, note } = await replay(flow);
        yield { isRight: passed, note };
      }
    },
    summarize: countVerdicts,
  },

  upgrade: {
    skips: (flow) => flow.upgrade === "none",
    async *measure(flow) {
      const { passed, note } = await replay(flow, { release: "new" });
      if (flow.upgrade === "model") yield { note: `(needs a model) ${note}` };
      else yield { isRight: passed !== (flow.upgrade === "broken"), note };
    },
    summarize: countVerdicts,
  },

  broken: {
    skips: (flow) => !flow.faults,
    async *measure(flow) {
      for (const fault of flow.faults) {
        const { passed, note } = await replay(flow, { fault });
        yield { isRight: !passed, note: `(${fault}) ${note}` };
      }
    },
    summarize: countVerdicts,
  },

  export: {
    async *measure(flow) {
      const { passed, note } = await runExported(flow);
      yield flow.export ? { note: `(needs ${flow.export}) ${note}` } : { isRight: passed, note };
    },
    summarize: countVerdicts,
  },

  speed: {
    async *measure(flow, rounds) {
      yield compareSpeed(flow, rounds, 1);
    },
    summarize: meanRatio,
  },

  suite: {
    skips: (flow) => !flow.repeatable,
    async *measure(flow, rounds) {
      yield compareSpeed(flow, rounds, SUITE_COPIES);
    },
    summarize: meanRatio,
  },

  session: {
    needsNoRecording: true,
    skips: (flow) => !flow.sign_in_steps,
    async *measure(whole, rounds) {
      const flow = signedIn(whole);
      const problem = await ensureRecorded(flow);
      yield problem ? { isRight: false, note: `not recorded: ${problem}` } : compareSpeed(flow, rounds, SUITE_COPIES);
    },
    summarize: meanRatio,
  },

  reading: reading(measureReading),
  "reading-playwright": reading((flow) => measurePeerReading(flow, playwrightMcp)),
  "reading-agent-browser": reading((flow) => measurePeerReading(flow, agentBrowser)),
};
