await import("./agents.js");
await import("./tools.js");
await import("./teams.js");
await import("./mcp.js");
await import("./stores.js");
await import("./settings.js");
await import("./errors.js");
await import("./evals.js");

export {};
