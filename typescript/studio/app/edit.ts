// An edit under way: where it began, what it has changed, and how it takes in someone else's save.
import type { AgentDefinition } from "@agent-runner/core";
import { Refusal, request } from "./api";
import { type Draft, draftOf } from "./draft";
import { keep, keepsAny, kept } from "./kept";

/** What the store holds. With no version, it holds nothing. */
export interface Saved {
  base: Draft;
  version?: string;
}

export interface Edit extends Saved {
  draft: Draft;
  /** Fields that both sides changed, until the person chooses. `base` has the other side's text. */
  clashes: (keyof Draft)[];
}

const keysOf = (draft: Draft) => Object.keys(draft) as (keyof Draft)[];

export const editOf = (saved: Saved): Edit => ({ ...saved, draft: saved.base, clashes: [] });
export const isChanged = ({ draft, base }: Edit): boolean => keysOf(draft).some((key) => draft[key] !== base[key]);

/** Each field takes the text of the side that changed it. */
export function rebased({ draft, base, clashes }: Edit, newer: Saved): Edit {
  const mine = keysOf(draft).filter((key) => draft[key] !== base[key] && draft[key] !== newer.base[key]);
  return {
    ...newer,
    draft: { ...newer.base, ...Object.fromEntries(mine.map((key) => [key, draft[key]])) },
    clashes: mine.filter((key) => newer.base[key] !== base[key] || clashes.includes(key)),
  };
}

async function savedIn(response: Response): Promise<Saved> {
  return { base: draftOf((await response.json()) as AgentDefinition), version: response.headers.get("etag") ?? "*" };
}

/** Null if there is no such agent. */
export const loadSaved = (route: string): Promise<Saved | null> =>
  request(route).then(savedIn, (error) =>
    error instanceof Refusal && error.status === 404 ? null : Promise.reject(error),
  );

/** Refused with 412 unless the store still holds `version`. */
export async function save(route: string, agent: object, version?: string): Promise<Saved> {
  const headers: Record<string, string> = version ? { "if-match": version } : { "if-none-match": "*" };
  return savedIn(await request(route, "PUT", agent, { headers }));
}

// A new agent's edit is kept under the empty id.
export const unsavedEdit = (id: string): Edit | undefined => kept(`edit:${id}`);
export const keepEdit = (id: string, edit?: Edit): void =>
  keep(`edit:${id}`, edit && isChanged(edit) ? edit : undefined);
export const hasUnsavedEdits = (): boolean => keepsAny("edit:");
