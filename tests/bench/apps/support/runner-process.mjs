// Talks to `st4ck-runner`, or a peer, in JSON lines.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { ENV, RUNNER } from "./environment.mjs";

export const startRunner = (args, cwd) => startProgram(RUNNER, [...args, "--headless"], cwd);

export function startProgram(program, args, cwd) {
  const runner = spawn(program, args, { cwd, env: ENV, stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface(runner.stdout)[Symbol.asyncIterator]();
  const closed = once(runner, "close");
  // A runner that has ended says why on stdout.
  runner.stdin.on("error", () => {});

  return {
    send: (message) => runner.stdin.write(`${JSON.stringify(message)}\n`),
    async receive() {
      const { value, done } = await lines.next();
      if (done) throw new Error(`${program} ${args[0]} ended early`);
      return JSON.parse(value);
    },
    /** Ends the input, and gives the exit status and the messages that were not yet received. */
    async finish() {
      runner.stdin.end();
      const messages = [];
      for await (const line of lines) messages.push(JSON.parse(line));
      const [status] = await closed;
      return { status, messages };
    },
  };
}

/** The first error in a `replay_complete`. */
export const errorOf = ({ blocks = [] }) =>
  blocks.flatMap((block) => [...(block.actions ?? []), block]).find((it) => it.error)?.error;
