// The query string holds all of a view's state.
import type { ComponentProps, MouseEvent } from "react";
import { store, useStore } from "./store";

export type Query = Record<string, string | undefined>;

export function queryString(query: Query): string {
  const given = Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return `?${new URLSearchParams(given)}`;
}

/** `entry` names a place in the tab's history. */
function here(): { entry: string; query: Query } {
  if (!history.state?.entry) history.replaceState({ entry: String(Math.random()) }, "");
  return { entry: history.state.entry, query: Object.fromEntries(new URLSearchParams(location.search)) };
}

export const place = store(here());
export const useQuery = (): Query => useStore(place).query;

/** The browser would restore these before the page is drawn. */
const scrollPositions = new Map<string, number>();
history.scrollRestoration = "manual";
export const scrollPositionOf = (entry: string): number => scrollPositions.get(entry) ?? 0;

function arrive(): void {
  scrollPositions.set(place.get().entry, scrollY);
  place.set(here());
}
addEventListener("popstate", arrive);

export function navigate(to: Query): void {
  history.pushState(null, "", queryString(to));
  arrive();
}

/** Changes the current view, with no new step for Back. */
export function amend(changes: Query): void {
  history.replaceState(history.state, "", queryString({ ...place.get().query, ...changes }));
  arrive();
}

export function Link({ to, ...props }: ComponentProps<"a"> & { to: Query }) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  }
  return <a href={queryString(to)} onClick={follow} {...props} />;
}
