import { type ComponentProps, type MouseEvent, useSyncExternalStore } from "react";

export function navigate(to: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  dispatchEvent(new PopStateEvent("popstate"));
}

function subscribe(notify: () => void): () => void {
  addEventListener("popstate", notify);
  return () => removeEventListener("popstate", notify);
}

export function useRoute(): { section: string; id?: string } {
  const [, section, id] = useSyncExternalStore(subscribe, () => location.pathname).split("/");
  return { section: section || "agents", id: id ? decodeURIComponent(id) : undefined };
}

/** State that lives in the address, so that Back and a reload keep it. */
export const useQuery = (): URLSearchParams =>
  new URLSearchParams(useSyncExternalStore(subscribe, () => location.search));

/** `?a=b`, without the values that are empty. */
export function query(values: Record<string, string | number>): string {
  const given = Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export function Link({ href, ...props }: ComponentProps<"a"> & { href: string }) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(href);
  }
  return <a href={href} onClick={follow} {...props} />;
}
