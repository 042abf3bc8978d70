import { once } from "node:events";
import { StdioTransport } from "@runner-kit/internal/mcp";
import { reportBrokenFiles } from "./agent-files.js";
import type { ConfigFlags } from "./config-file.js";
import { print, reserveStdout } from "./output.js";
import { withProject } from "./project.js";

export function mcp(flags: ConfigFlags): Promise<void> {
  reserveStdout();
  return withProject(flags, async (project) => {
    const stopped = once(project.signal, "abort");
    await reportBrokenFiles(project);
    const server = project.core.createMCPServer(project.runner);
    await Promise.race([server.serve(new StdioTransport(print)), stopped]);
    await server.close();
  });
}
