import { plain } from "@runner-kit/internal/terminal";
import { oneAgent } from "./agent-files.js";
import type { ConfigFlags } from "./config-file.js";
import { noteToolCall, noteUsage, print, reserveStdout } from "./output.js";
import { withProject } from "./project.js";

export function invoke(agentId: string, input: string, flags: ConfigFlags & { session?: string }): Promise<void> {
  reserveStdout();
  return withProject(flags, async (project) => {
    await oneAgent(project, agentId);
    const result = await project.runner.invoke(agentId, input, { signal: project.signal, sessionId: flags.session });
    await print(`${process.stdout.isTTY ? plain(result.output) : result.output}\n`);
    result.toolCalls.forEach(noteToolCall);
    noteUsage(result);
  });
}
