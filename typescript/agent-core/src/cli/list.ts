import { columns } from "@runner-kit/internal/terminal";
import { allAgents } from "./agent-files.js";
import type { ConfigFlags } from "./config-file.js";
import { oneLine, print } from "./output.js";
import { withProject } from "./project.js";

export function list(flags: ConfigFlags): Promise<void> {
  return withProject(flags, async (project) => {
    const rows = (await allAgents(project)).map(({ id, name, model: own, tools, description }) => {
      const model = own ?? project.runner.runnerConfig.defaults?.model;
      const cells = [id, name, model && `${model.provider}/${model.name}`, tools?.length ?? 0, description];
      return cells.map((cell) => oneLine(String(cell ?? "")));
    });
    await print(
      rows.length ? columns([["ID", "NAME", "MODEL", "TOOLS", "DESCRIPTION"], ...rows]) : "No agents found.\n",
    );
  });
}
