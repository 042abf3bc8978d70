// Follows a page of the manual as its reader would: saves each named file, and runs each `sh` block in one shell.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { freePort } from "../support/postgres.mjs";

/** A comment after a command names the port that it opens, or something that it prints. */
function checked(line) {
  const [, port] = / & # port (\d+)$/.exec(line) ?? [];
  if (port) return `${line}\nuntil (: < /dev/tcp/127.0.0.1/${port}) 2> /dev/null; do sleep 0.1; done`;
  const [, command, text] = /^(.*) # prints: (.*)$/.exec(line) ?? [];
  return command ? `{ ${command}; } 2>&1 | tee printed.txt\ngrep -qF '${text}' printed.txt` : line;
}

function scriptOf(page) {
  return [...page.matchAll(/^```(\w+) ?(.*)\n((?:.*\n)*?)```$/gm)].map(([, language, named, body]) => {
    if (language === "sh") return body.split("\n").map(checked).join("\n");
    const path = named || /^(?:\/\/|<!--) (\S+)/.exec(body)?.[1];
    return path ? `cat > ${path} <<'END_OF_FILE'\n${body}END_OF_FILE` : "";
  });
}

export async function walkThrough(name, cwd, env) {
  let page = readFileSync(join(import.meta.dirname, "../../docs", name), "utf8");
  for (const [, port] of page.matchAll(/# port (\d+)/g))
    page = page.replaceAll(new RegExp(`\\b${port}\\b`, "g"), await freePort());
  const script = ["set -exo pipefail", ...scriptOf(page)].join("\n");
  const shell = spawn("bash", ["-c", script], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [shell.stdout, shell.stderr]) stream.on("data", (chunk) => (output += chunk));
  // Its servers are still in its process group.
  onTestFinished(() => void spawnSync("bash", ["-c", `kill -- -${shell.pid}`]));
  expect((await once(shell, "exit"))[0], output).toBe(0);
}
