import { once } from "node:events";
import { StdioTransport } from "@runner-kit/bridge/mcp";
import { reportBrokenFiles } from "./agent-files.js";
import type { ConfigFlags } from "./config-file.js";
import { print, reserveStdout } from "./output.js";
import { withProject } from "./project.js";

type Envelope = { id?: unknown; method?: string; params?: { requestId?: unknown } };

/** Writes to the reserved stdout, and knows when the client has left and has all its answers. */
class CommandTransport extends StdioTransport {
  readonly #unanswered = new Set<unknown>();
  #hasInputEnded = false;

  constructor(private readonly onFinished: () => void) {
    super();
  }

  override start(): Promise<void> {
    const { onmessage, onclose } = this;
    this.onmessage = (message) => {
      const { id, method, params }: Envelope = Object(message);
      if (method && id !== undefined && id !== null) this.#unanswered.add(id);
      if (method === "notifications/cancelled") this.#unanswered.delete(params?.requestId);
      onmessage?.(message);
    };
    this.onclose = () => {
      this.#hasInputEnded = true;
      onclose?.();
      if (!this.#unanswered.size) this.onFinished();
    };
    return super.start();
  }

  override async send(message: unknown): Promise<void> {
    await print(`${JSON.stringify(message)}\n`);
    const { id, method }: Envelope = Object(message);
    if (!method) this.#unanswered.delete(id);
    if (this.#hasInputEnded && !this.#unanswered.size) this.onFinished();
  }
}

export function mcp(flags: ConfigFlags): Promise<void> {
  reserveStdout();
  return withProject(flags, async (project) => {
    const stopped = once(project.signal, "abort");
    await reportBrokenFiles(project);
    const server = project.core.createMCPServer(project.runner);
    const finished = new Promise<void>((finish, fail) => server.connect(new CommandTransport(finish)).catch(fail));
    await Promise.race([finished, stopped]);
    await server.close();
  });
}
