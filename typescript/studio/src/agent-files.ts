// JsonFileStore leaves a broken file out of its listings. Studio names it instead.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { defineAgent, JsonFileStore, type Runner } from "@agent-runner/core";
import { shown } from "./definitions.js";

const HASHED_NAME = /\.[0-9a-f]{16}\.json$/;

async function check(runner: Runner, file: string): Promise<void> {
  const stored = await runner.agents.getAgent(basename(file, ".json"));
  const agent = stored ?? JSON.parse(new TextDecoder().decode(await readFile(file)));
  const { id } = defineAgent(shown(runner, Object(agent)));
  if (stored) return;
  const stem = id.replace(/[^\w-]/gu, "_");
  const isWellNamed = HASHED_NAME.test(file) || basename(file, ".json") === stem;
  if (!isWellNamed || !(await runner.agents.getAgent(id)))
    throw new Error(`The agent's id is "${id}", so its file must be named ${stem}.json`);
}

export async function brokenAgentFiles(runner: Runner): Promise<{ file: string; error: string }[]> {
  const folder = runner.agents instanceof JsonFileStore && join(runner.agents.dir, "agents");
  if (!folder || !existsSync(folder)) return [];
  const names = (await readdir(folder)).filter((name) => /^[^.].*\.json$/.test(name));
  const broken = [];
  for (const file of names.sort().map((name) => join(folder, name))) {
    try {
      await check(runner, file);
    } catch (error) {
      broken.push({ file, error: (error as Error).message.replace(`${file}: `, "The file ") });
    }
  }
  return broken;
}
