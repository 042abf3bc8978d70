import { createInterface } from "node:readline";
import { plain } from "@runner-kit/internal/terminal";
import type { InvokeStream } from "../types.js";
import { oneAgent } from "./agent-files.js";
import type { ConfigFlags } from "./config-file.js";
import { note, noteToolCall, noteUsage, oneLine, print, showError } from "./output.js";
import { withProject } from "./project.js";

interface PlaygroundFlags extends ConfigFlags {
  session?: string;
  context?: string[];
}

const HELP = `.new      start a new session
.session  show the session's id
.help     show these commands
.exit     leave (also .quit)
`;

let lastSessionTime = 0;

function newSessionId(): string {
  lastSessionTime = Math.max(Date.now(), lastSessionTime + 1);
  return `playground_${lastSessionTime}`;
}

async function showTurn(stream: InvokeStream): Promise<void> {
  let isMidLine = false;
  try {
    for await (const event of stream) {
      if (event.type === "text-delta") await print(plain(event.text));
      else if (isMidLine) await print("\n");
      isMidLine = event.type === "text-delta";
      if (event.type === "tool-call-end") noteToolCall(event.toolCall);
      if (event.type === "done") noteUsage(event.result);
    }
  } catch (error) {
    if (isMidLine) await print("\n");
    showError(error);
  }
}

export function playground(agentId: string, flags: PlaygroundFlags): Promise<void> {
  return withProject(flags, async (project) => {
    const { name } = await oneAgent(project, agentId);
    let sessionId = flags.session ?? newSessionId();
    await print(`Chatting with ${oneLine(name)} in session ${sessionId}. Type .help for commands.\n`);

    const { signal } = project;
    const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: "> ", signal });
    let turn: AbortController | undefined;
    let isPrompting = process.stdin.isTTY;
    lines.on("SIGINT", () => (turn ? turn.abort() : lines.close()));
    lines.on("close", () => {
      isPrompting = false;
    });
    signal.addEventListener("abort", () => turn?.abort());

    if (isPrompting) lines.prompt();
    for await (const line of lines) {
      const input = line.trim();
      if (signal.aborted || input === ".exit" || input === ".quit") break;
      if (input === ".new") sessionId = newSessionId();
      if (input === ".new" || input === ".session") await print(`Session: ${sessionId}\n`);
      else if (input === ".help") await print(HELP);
      else if (/^\.[a-z]+$/.test(input)) note(`Unknown command ${input}. Type .help for commands.`);
      else if (input) {
        turn = new AbortController();
        await showTurn(
          project.runner.stream(agentId, input, { sessionId, contextIds: flags.context, signal: turn.signal }),
        );
        turn = undefined;
      }
      if (isPrompting) lines.prompt();
    }
    lines.close();
  });
}
