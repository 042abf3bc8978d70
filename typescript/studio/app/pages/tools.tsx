import type { ToolInfo } from "@agent-runner/core";
import { useState } from "react";
import { api, path, useAction, useResource } from "../api";
import { Link } from "../router";
import { Empty, elapsed, Field, Header, json, Loaded, NotFound, Problem, Text } from "../ui";

type Schema = {
  type?: string;
  default?: unknown;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
};
const BLANKS: Record<string, unknown> = { string: "", number: 0, integer: 0, boolean: false, array: [] };

function sample(schema: Schema = {}): unknown {
  if (schema.type !== "object") return schema.default ?? schema.enum?.[0] ?? BLANKS[String(schema.type)] ?? null;
  return Object.fromEntries((schema.required ?? []).map((key) => [key, sample(schema.properties?.[key])]));
}

export function Tools({ id }: { id?: string }) {
  const tools = useResource<ToolInfo[]>("/tools");
  const servers = useResource<{ name: string; error?: string }[]>("/mcp/servers").data;
  return (
    <>
      <Header title="Tools" about="What your agents can call. A trial run is a real call." />
      {servers?.map(({ name, error }) => (
        <Problem key={name} error={error && `MCP server ${name}: ${error}`} />
      ))}
      <Loaded from={tools} empty={<Empty title="No tools yet">Add tools or MCP servers to the runner's config.</Empty>}>
        {(tools) => {
          const chosen = id ? tools.find(({ name }) => name === id) : tools[0];
          return (
            <div className="split">
              <div className="card list">
                {tools.map((tool) => (
                  <Link key={tool.name} href={path`/tools/${tool.name}`} aria-current={tool === chosen}>
                    <code>{tool.name}</code>
                    <small className="muted">{tool.source}</small>
                  </Link>
                ))}
              </div>
              {chosen ? <Trial key={chosen.name} tool={chosen} /> : <NotFound kind="Tool" id={id} />}
            </div>
          );
        }}
      </Loaded>
    </>
  );
}

function Trial({ tool }: { tool: ToolInfo }) {
  const [input, setInput] = useState(json(sample(tool.inputSchema as Schema)));
  const [result, setResult] = useState<{ output: unknown; duration: number }>();
  const [wasStopped, setWasStopped] = useState(false);
  const { run, busy, error, stop } = useAction();
  function stopTrial() {
    setWasStopped(true);
    stop();
  }
  async function execute(signal: AbortSignal) {
    setResult(undefined);
    setWasStopped(false);
    setResult(await api(path`/tools/${tool.name}/test`, "POST", { input: JSON.parse(input) }, signal));
  }
  return (
    <section className="card stack">
      <h2>{tool.name}</h2>
      <p className="muted">{tool.description}</p>
      <div className="columns">
        <div className="stack">
          <Field label="Input (JSON)" className="code" rows={7} value={input} onValue={setInput} />
          <button type="button" className="primary" onClick={() => (busy ? stopTrial() : run(execute))}>
            {busy ? "Stop" : "Run tool"}
          </button>
          <Problem error={error} />
          <div role="status">
            {busy && <p className="muted">Running…</p>}
            {wasStopped && <p className="muted">Stopped. A tool that ignores its signal may still finish.</p>}
            {result && <Text label={`Output, in ${elapsed(result.duration)}`}>{json(result.output)}</Text>}
          </div>
        </div>
        <Text label="Schema">{json(tool.inputSchema)}</Text>
      </div>
    </section>
  );
}
