// Carries an MCP server's messages between the engine and a transport.
import { Channel } from "./channel.js";
import { holdProcess } from "./task.js";
import { write } from "./terminal.js";

/** The shape of the MCP SDK's transports. */
export interface MCPTransport {
  start(): Promise<void>;
  send(message: unknown): Promise<void>;
  close(): Promise<void>;
  onmessage?(message: unknown): void;
  onclose?(): void;
  onerror?(error: Error): void;
}

export class StdioTransport implements MCPTransport {
  /** A client that has closed stdin may still be reading. */
  readonly sendsAfterClose = true;
  #isOpen = false;
  #unfinishedLine = "";
  onmessage?: (message: unknown) => void;
  onclose?: () => void;

  constructor(private readonly print = (text: string): Promise<unknown> => write(process.stdout, text)) {}

  async start(): Promise<void> {
    this.#isOpen = true;
    process.stdin.setEncoding("utf8").on("data", this.#read).on("end", this.#finish).on("error", this.#finish).resume();
  }

  async send(message: unknown): Promise<void> {
    await this.print(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    process.stdin.off("data", this.#read).off("end", this.#finish).off("error", this.#finish).pause();
    this.onclose?.();
  }

  /** `readline` would also end a line at U+2028 and U+2029, which JSON strings may hold. */
  readonly #read = (chunk: string): void => {
    const lines = chunk.split("\n");
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop() ?? "";
    for (const line of lines) {
      try {
        if (line.trim()) this.onmessage?.(JSON.parse(line));
      } catch {
        void this.send({ jsonrpc: "2.0", id: null, error: { code: -32700, message: "The line is not JSON" } });
      }
    }
  };

  readonly #finish = (): void => {
    this.#read("\n");
    void this.close();
  };
}

type Envelope = { id?: unknown; method?: string; params?: { requestId?: unknown } };

/** An idle link does not keep Node alive: that is for its transport to do. One that owes an answer does. */
export class TransportLink {
  readonly #incoming = new Channel<unknown>();
  readonly #owed = new Map<unknown, () => void>();
  #hasClosed = false;

  constructor(private readonly transport: MCPTransport) {
    const onclose = transport.onclose?.bind(transport);
    transport.onmessage = (message) => {
      const { id, method, params }: Envelope = Object(message);
      if (method === "notifications/cancelled") this.#settle(params?.requestId);
      if (method && id !== undefined && id !== null && !this.#owed.has(id)) this.#owed.set(id, holdProcess());
      this.#incoming.push(message ?? {});
    };
    transport.onclose = () => {
      this.#hasClosed = true;
      // By shape, since a command and its project may each have a copy of this package.
      if (!("sendsAfterClose" in transport) || !this.#owed.size) this.#end();
      onclose?.();
    };
  }

  async answer(request: { ask: string; message?: unknown }): Promise<unknown> {
    if (request.ask === "mcpReceive") return (await this.#incoming.next()).value;
    const { id, method }: Envelope = Object(request.message);
    return this.transport.send(request.message).finally(() => method || this.#settle(id));
  }

  async close(): Promise<void> {
    this.#end();
    await this.transport.close();
  }

  #settle(id: unknown): void {
    this.#owed.get(id)?.();
    this.#owed.delete(id);
    if (this.#hasClosed && !this.#owed.size) this.#incoming.end();
  }

  #end(): void {
    for (const id of [...this.#owed.keys()]) this.#settle(id);
    this.#incoming.end();
  }
}
