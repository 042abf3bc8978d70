// A stored definition as the API shows it, and its version.
import { createHash } from "node:crypto";
import type { AgentDefinition, ModelConfig, Runner } from "@agent-runner/core";
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";

/** A PUT must name a model, so the runner's default and a `"provider/name"` are both spelled out. */
export function shown(runner: Runner, agent: AgentDefinition): AgentDefinition {
  const model: unknown = agent.model ?? runner.runnerConfig.defaults?.model;
  const [, provider, name] = (typeof model === "string" && /^([^/]+)\/(.+)$/.exec(model)) || [];
  const spelledOut: ModelConfig = name ? { provider, name } : model && JSON.parse(JSON.stringify(model));
  return { ...agent, model: spelledOut };
}

/** An entity tag of the content, since an edit by hand leaves `updatedAt` as it was. */
export const versionOf = (agent: AgentDefinition): string =>
  `"${createHash("sha256").update(JSON.stringify(agent)).digest("base64url")}"`;

/** A request with neither `If-Match` nor `If-None-Match` always passes. */
export function checkVersion(c: Context, id: string, existing: AgentDefinition | null): void {
  function refuse(why: string): never {
    throw new HTTPException(412, { message: `Agent "${id}" ${why}` });
  }
  if (existing && c.req.header("if-none-match") === "*") refuse("already exists");
  const expected = c.req.header("if-match");
  if (expected === undefined) return;
  if (!existing) refuse("was deleted after it was read");
  if (expected !== "*" && !expected.includes(versionOf(existing))) refuse("was changed after it was read");
}
