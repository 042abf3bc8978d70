// What the public API shows of a store. Each fixture's `.expected.json` is this, as its own release gave it.

/** A store cannot list its context buckets, so they are named here. */
const BUCKETS = ["depot", "dépôt/nord"];

const byKey = async (keys, read) => Object.fromEntries(await Promise.all(keys.map(async (k) => [k, await read(k)])));

export async function storeContents(store) {
  const agents = await store.listAgents();
  const sessions = await store.listSessions();
  return {
    agents,
    definitions: await Promise.all(agents.map(({ id }) => store.getAgent(id))),
    sessions,
    messages: await Promise.all(sessions.map(({ sessionId }) => store.getMessages(sessionId))),
    context: await byKey(BUCKETS, (id) => store.getContext(id)),
    logs: await store.getLogs(),
  };
}

/** `get` takes a path below `/api/orchestrator`, and gives the JSON answer. */
export async function taggedRuns(get, tag) {
  // A run's review adds these two a moment after it is found to have ended.
  const runs = (await get(`?tag=${tag}`)).runs.map(({ summary: _, checks: __, ...status }) => status);
  return { runs, summaries: await Promise.all(runs.map(({ runId }) => get(`/${encodeURIComponent(runId)}`))) };
}
