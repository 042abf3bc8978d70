// Only compiled: every server transport of the SDK must fit `connect` without a cast.
import type { createMCPServer } from "@agent-runner/core";
import type { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import type { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import type { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";

type Transports = [
  Transport,
  InMemoryTransport,
  SSEServerTransport,
  StdioServerTransport,
  StreamableHTTPServerTransport,
];

export function connectAll(handle: ReturnType<typeof createMCPServer>, [any, memory, sse, stdio, http]: Transports) {
  return [
    handle.connect(any),
    handle.connect(memory),
    handle.connect(sse),
    handle.connect(stdio),
    handle.connect(http),
  ];
}
