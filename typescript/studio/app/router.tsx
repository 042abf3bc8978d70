import { type ComponentProps, type MouseEvent, useSyncExternalStore } from "react";

export function navigate(to: string): void {
  history.pushState(null, "", to);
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

export function Link({ href, ...props }: ComponentProps<"a"> & { href: string }) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(href);
  }
  return <a href={href} onClick={follow} {...props} />;
}
