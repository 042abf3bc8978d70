import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { binOf } from "./bins.mjs";

/** Starts `st4ck-runner` and exchanges JSON lines with it. */
export function startRunner(args) {
  const child = spawn(process.execPath, [binOf("st4ck-runner"), ...args]);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const stderr = child.stderr.setEncoding("utf8").toArray();
  const exited = once(child, "close");
  // If the runner has gone, the next `receive` says why.
  child.stdin.on("error", () => {});

  return {
    send(command) {
      child.stdin.write(`${JSON.stringify(command)}\n`);
    },

    async receive() {
      const { done, value } = await lines.next();
      if (done) throw new Error(`the runner ended early: ${(await stderr).join("")}`);
      const message = JSON.parse(value);
      if (message.type === "runner_error") throw new Error(message.error.detail);
      return message;
    },

    /** Closes the runner's input and gives its exit status. */
    async end() {
      child.stdin.end();
      const [status] = await exited;
      return status;
    },
  };
}
