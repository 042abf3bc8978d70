// Spawns the real `st4ck-runner` and talks JSON lines with it.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { tempFolder } from "./folders.ts";

export const RUNNER_BIN = fileURLToPath(new URL("../../typescript/st4ck-runner/bin/st4ck-runner.cjs", import.meta.url));

/** Starts the runner with its input left open. It is stopped, if need be, when the current test ends. */
export function startRunner(args, { cwd = tempFolder(), env = {} } = {}) {
  const child = spawn(process.execPath, [RUNNER_BIN, ...args], { cwd, env: { ...process.env, ...env } });
  const changes = new EventEmitter();
  const lines = [];
  let stderr = "";
  let linesRead = 0;
  let running = true;

  createInterface({ input: child.stdout }).on("line", (line) => {
    lines.push(line);
    changes.emit("change");
  });
  child.stderr.setEncoding("utf8").on("data", (chunk) => {
    stderr += chunk;
  });
  // A runner that ends early leaves input unread; its output tells the test why.
  child.stdin.on("error", () => {});
  const exited = once(child, "close").then(([code, signal]) => {
    running = false;
    changes.emit("change");
    return outcome(code, signal, lines, stderr);
  });
  onTestFinished(async () => {
    child.kill("SIGTERM");
    const lastResort = setTimeout(() => child.kill("SIGKILL"), 5000);
    await exited;
    clearTimeout(lastResort);
  });

  /** Sends a command as one line; a string or a buffer goes as it is. */
  function write(input) {
    child.stdin.write(typeof input === "string" || Buffer.isBuffer(input) ? input : `${JSON.stringify(input)}\n`);
  }

  /** The next unread line of stdout. */
  async function next() {
    while (linesRead === lines.length) {
      if (!running) throw new Error(`the runner ended with no further line:\n${lines.at(-1)}\n${stderr}`);
      await once(changes, "change");
    }
    return JSON.parse(lines[linesRead++]);
  }

  return {
    child,
    exited,
    write,
    next,
    /** Sends a command and waits for its result. */
    ask(command) {
      write(command);
      return next();
    },
    /** Sends the last inputs, closes stdin and waits for the exit. */
    finish(...inputs) {
      for (const input of inputs) write(input);
      child.stdin.end();
      return exited;
    },
  };
}

/** Runs the runner to its end, with `input` piped in ahead of time. */
export function runRunner(args, { input = [], ...options } = {}) {
  return startRunner(args, options).finish(...input);
}

// Parsing is lazy because `--help` prints prose. Anywhere else, a line that is not JSON fails the test.
function outcome(code, signal, lines, stderr) {
  return {
    code,
    signal,
    stderr,
    stdout: lines.join("\n"),
    get messages() {
      return lines.map((line) => JSON.parse(line));
    },
    get results() {
      return this.messages.filter((message) => !("type" in message));
    },
    get last() {
      return this.messages.at(-1);
    },
  };
}
