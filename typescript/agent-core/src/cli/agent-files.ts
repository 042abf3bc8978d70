// JsonFileStore leaves a broken file out of its listings. The command line names it instead.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { messageOf } from "@runner-kit/internal/values";
import { checkStoredAgent } from "../define.js";
import type { AgentDefinition } from "../types.js";
import { report } from "./output.js";
import type { Project } from "./project.js";

function agentFiles({ runner, core }: Project): string[] {
  if (!(runner.agents instanceof core.JsonFileStore)) return [];
  const folder = resolve(runner.agents.dir, "agents");
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => /^[^.].*\.json$/.test(name)).map((name) => resolve(folder, name));
}

async function check({ runner }: Project, file: string): Promise<void> {
  const stored = await runner.agents.getAgent(basename(file, ".json"));
  try {
    const agent = stored ?? JSON.parse(new TextDecoder().decode(readFileSync(file)));
    const { id } = checkStoredAgent({ model: runner.runnerConfig.defaults?.model, ...agent });
    if (!stored && !(await runner.agents.getAgent(id)))
      throw new Error(`the file's name must match the agent's id, "${id}"`);
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error)}`);
  }
}

/** Each broken file is reported, and fails the command. */
export async function reportBrokenFiles(project: Project): Promise<void> {
  for (const file of agentFiles(project)) await check(project, file).catch(report);
}

export async function allAgents(project: Project): Promise<AgentDefinition[]> {
  await reportBrokenFiles(project);
  return project.runner.listAgents();
}

export async function oneAgent(project: Project, id: string): Promise<AgentDefinition> {
  const file = agentFiles(project).find((path) => basename(path, ".json") === id);
  if (file && !project.runner.isRegistered(id)) await check(project, file);
  return project.runner.getAgent(id);
}
