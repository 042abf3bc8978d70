// `runners alerts test`.
import { runTask } from "@runner-kit/internal/task";
import { paint, plain } from "@runner-kit/internal/terminal";
import native from "@runner-kit/native";
import { RunnerConfigError } from "../errors.js";
import { engineOptions } from "../orchestrator/handler.js";
import { rebuild } from "../rebuild-error.js";
import { openProject, orchestratorOptionsOf } from "./project.js";

/** Gives the exit status. */
export async function testAlerts(flags: { config?: string }): Promise<number> {
  const { alerts, publicUrl } = orchestratorOptionsOf((await openProject(flags.config)).config);
  const trials = await runTask((tasks) => native.tryAlerts(tasks, engineOptions({ alerts, publicUrl })), { rebuild });
  if (!trials.length) throw new RunnerConfigError("The config has no `alerts`");
  for (const { channel, error } of trials) {
    const line = error ? `✗ ${channel} ${plain(error)}` : `✓ ${channel} took the sample`;
    process.stdout.write(`${paint(process.stdout, error ? "red" : "green", line)}\n`);
  }
  return Number(trials.some(({ error }) => error));
}
