import { isDeepStrictEqual } from "node:util";
import { type AgentDefinition, defineAgent, type Runner, ValidationError } from "@agent-runner/core";
import type { Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { brokenAgentFiles } from "./agent-files.js";
import { checkVersion, shown, versionOf } from "./definitions.js";
import { bodyOf, checked, DELETED } from "./requests.js";
import * as schemas from "./schemas.js";

export function agentRoutes(api: Hono, runner: Runner): void {
  function writable(id: string): string {
    if (!runner.isRegistered(id)) return id;
    throw new HTTPException(409, { message: `Agent "${id}" is registered in code, so change it there` });
  }
  const versioned = (c: Context, agent: AgentDefinition, status: 200 | 201 = 200) =>
    c.json(shown(runner, agent), status, { etag: versionOf(agent), "cache-control": "no-store" });

  // Writes take turns, so that two of them cannot both pass the check of one version.
  let lastWrite: Promise<unknown> = Promise.resolve();
  function inTurn(write: () => Promise<Response>): Promise<Response> {
    const response = lastWrite.then(write);
    lastWrite = response.catch(() => {});
    return response;
  }

  async function save(c: Context, id: string, body: object): Promise<Response> {
    const existing = await runner.agents.getAgent(id);
    checkVersion(c, id, existing);
    const now = new Date().toISOString();
    const agent = defineAgent({
      ...body,
      id,
      createdAt: existing?.createdAt ?? now,
      updatedAt: now,
    } as AgentDefinition);
    const { model, ...withoutModel } = agent;
    // An unchanged model stays as it was written, even if that is not at all.
    const keepsModel = existing && isDeepStrictEqual(model, shown(runner, existing).model);
    const asWritten = existing?.model ? { ...agent, model: existing.model } : (withoutModel as AgentDefinition);
    await runner.agents.putAgent(keepsModel ? asWritten : agent);
    return versioned(c, (await runner.agents.getAgent(id)) ?? agent, existing ? 200 : 201);
  }

  api.get("/agents", async (c) => {
    // The copy of a file lists its agent a second time.
    const byId = new Map((await runner.listAgents()).map((agent) => [agent.id, shown(runner, agent)]));
    return c.json([...byId.values()]);
  });
  api.get("/registered-agents", async (c) =>
    c.json((await runner.listAgents()).map(({ id }) => id).filter((id) => runner.isRegistered(id))),
  );
  api.get("/broken-agents", async (c) => c.json(await brokenAgentFiles(runner)));
  api.get("/agents/:id", async (c) => {
    const id = c.req.param("id");
    // Read as a write reads it, so that both see the same version.
    const stored = runner.isRegistered(id) ? null : await runner.agents.getAgent(id);
    return versioned(c, stored ?? (await runner.getAgent(id)));
  });
  api.put("/agents/:id", async (c) => {
    const id = writable(c.req.param("id"));
    const body = await bodyOf(c, schemas.anyObject);
    const missing = ["name", "systemPrompt", "model"].filter((field) => !body[field]);
    if (missing.length) throw new ValidationError(`Missing required fields: ${missing.join(", ")}`);
    checked(schemas.agentExtras, body);
    return inTurn(() => save(c, id, body));
  });
  api.delete("/agents/:id", (c) => {
    const id = writable(c.req.param("id"));
    return inTurn(async () => {
      await runner.getAgent(id);
      await runner.agents.deleteAgent(id);
      return c.json(DELETED);
    });
  });
}
