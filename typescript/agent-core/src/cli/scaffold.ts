// The files of a new project.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CONFIG_NAME } from "./config-file.js";
import { folderOf } from "./packages.js";
import { STARTERS } from "./starters.js";

export const PROVIDERS = {
  openai: { hint: "GPT", model: "gpt-4o-mini", key: "OPENAI_API_KEY" },
  anthropic: { hint: "Claude", model: "claude-sonnet-4-6", key: "ANTHROPIC_API_KEY" },
  google: { hint: "Gemini", model: "gemini-2.5-flash", key: "GOOGLE_GENERATIVE_AI_API_KEY" },
};

export interface Choices {
  name: string;
  provider: keyof typeof PROVIDERS;
  model: string;
  starter: keyof typeof STARTERS;
}

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

function config(hasTools: boolean): string {
  return `import { createRunner, JsonFileStore } from "@agent-runner/core";
${hasTools ? 'import { tools } from "./src/tools.js";\n' : ""}
// Each file in data/agents is an agent.
export default createRunner({
  store: new JsonFileStore("./data"),
${hasTools ? "  tools,\n" : ""}});
`;
}

function manifest(name: string): object {
  const core = resolve(import.meta.dirname, "../..");
  const studio = folderOf("@agent-runner/studio") ?? resolve(core, "../studio");
  return {
    name:
      name
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join("-") ?? "agents",
    private: true,
    type: "module",
    scripts: { eval: "agent-runner eval --all", studio: "agent-runner studio" },
    dependencies: { "@agent-runner/core": `file:${core}`, zod: "^4.1.0" },
    devDependencies: existsSync(studio) ? { "@agent-runner/studio": `file:${studio}` } : {},
  };
}

export function projectFiles({ name, provider, model, starter }: Choices): Record<string, string> {
  const { agents, tools } = STARTERS[starter];
  const definitions = agents.map((agent) => [
    `data/agents/${agent.id}.json`,
    json({ ...agent, model: { provider, name: model } }),
  ]);
  return {
    [CONFIG_NAME]: config(Boolean(tools)),
    "package.json": json(manifest(name)),
    "tsconfig.json": json({
      compilerOptions: { target: "ES2023", module: "NodeNext", strict: true, skipLibCheck: true, noEmit: true },
      include: [CONFIG_NAME, "src"],
    }),
    ".env.example": `${PROVIDERS[provider].key}=\n`,
    ".gitignore": "node_modules/\n.env\ndata/*\n!data/agents/\ndata/agents/.*\n",
    ...Object.fromEntries(definitions),
    ...(tools && { "src/tools.ts": tools }),
  };
}
