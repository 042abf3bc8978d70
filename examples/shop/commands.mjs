// Runs the packages' commands, as `npx` would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const require = createRequire(import.meta.url);
const children = [];

function start([name, ...args], { cwd, env }, stdio) {
  const manifest = require.resolve(`${name}/package.json`);
  const script = join(dirname(manifest), require(manifest).bin[name]);
  const child = spawn(process.execPath, [script, ...args], { cwd, env: { ...process.env, ...env }, stdio });
  children.push(child);
  return child;
}

/** Shows a command and runs it. Gives its exit status, and with `captures` its stdout, which is then not shown. */
export async function run(words, { captures, ...place }) {
  console.log(`$ ${words.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`);
  const child = start(words, place, ["ignore", captures ? "pipe" : "inherit", "inherit"]);
  const [stdout, [status]] = await Promise.all([captures && text(child.stdout), once(child, "close")]);
  return { status, stdout };
}

/** Starts `runners serve` and gives its address. */
export async function serve(place) {
  const words = ["runners", "serve", "--port", "0", "--store", ":memory:"];
  const { stdout } = start(words, place, ["ignore", "pipe", "inherit"]);
  for await (const line of createInterface(stdout)) return line.match(/http:\S+/)[0];
  throw new Error("`runners serve` did not start");
}

export function stopAll() {
  for (const child of children) child.kill();
}
