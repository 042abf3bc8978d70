// Shows the report that the engine renders. A shadow root keeps its styles and ours apart.
import { useLayoutEffect, useRef } from "react";

/** Enough to find an element's counterpart in the next version of the report. */
function selectorOf(element: Element): string {
  if (element.id) return `#${CSS.escape(element.id)}`;
  const parent = element.parentElement;
  if (!parent) return element.localName;
  const position = [...parent.children].filter(({ localName }) => localName === element.localName).indexOf(element);
  return `${selectorOf(parent)} > ${element.localName}:nth-of-type(${position + 1})`;
}

/** Gives a function that draws a version of the report, as the reader left the one before. */
function attachReport(host: HTMLElement): (html: string) => void {
  const root = host.attachShadow({ mode: "open" });
  const scrolled = new Set<Element>();
  // What the reader has not touched follows the report, which opens a result when it fails.
  let openAsServed = new Map<string, boolean>();
  const chosenOpen = new Map<string, boolean>();
  const allDetails = () => [...root.querySelectorAll<HTMLDetailsElement>("details[id]")];
  const counterpart = <T extends Element>(selector: string) => root.querySelector<T>(selector);

  root.addEventListener("scroll", (event) => scrolled.add(event.target as Element), { capture: true });
  root.addEventListener("click", (event) => {
    const fragment = (event.target as Element).closest("a[href^='#']")?.getAttribute("href");
    if (!fragment) return;
    // The browser looks for a fragment only in the document.
    event.preventDefault();
    const target = root.getElementById(fragment.slice(1));
    if (!target) return;
    for (let around: Element | null = target; around; around = around.parentElement)
      if (around instanceof HTMLDetailsElement) around.open = true;
    target.scrollIntoView();
    const focusable = target.querySelector<HTMLElement>(":scope > summary") ?? target;
    if (focusable.tabIndex < 0) focusable.tabIndex = -1;
    focusable.focus({ preventScroll: true });
  });

  return (html) => {
    for (const { id, open } of allDetails())
      if (open !== openAsServed.get(id) || chosenOpen.has(id)) chosenOpen.set(id, open);
    const inputs = [...root.querySelectorAll<HTMLInputElement>("[type=checkbox][id], [type=radio][id]:checked")];
    const changed = inputs.filter((input) => input.checked !== input.defaultChecked);
    const choices = changed.map((input) => ({ selector: selectorOf(input), checked: input.checked }));
    const offsets = [...scrolled].map((box) => ({ box: selectorOf(box), left: box.scrollLeft, top: box.scrollTop }));
    const focused = root.activeElement && selectorOf(root.activeElement);
    const pageOffset = scrollY;
    scrolled.clear();

    const page = new DOMParser().parseFromString(html, "text/html");
    root.replaceChildren(...page.querySelectorAll("head style, main"));

    openAsServed = new Map(allDetails().map(({ id, open }) => [id, open]));
    for (const details of allDetails()) details.open = chosenOpen.get(details.id) ?? details.open;
    for (const { selector, checked } of choices) {
      const input = counterpart<HTMLInputElement>(selector);
      if (input) input.checked = checked;
    }
    for (const { box, ...offset } of offsets) counterpart(box)?.scrollTo(offset);
    if (focused) counterpart<HTMLElement>(focused)?.focus({ preventScroll: true });
    scrollTo(scrollX, pageOffset);
  };
}

export function Report({ html }: { html: string }) {
  const host = useRef<HTMLDivElement>(null);
  const draw = useRef<(html: string) => void>(null);
  useLayoutEffect(() => {
    draw.current ??= attachReport(host.current as HTMLElement);
    draw.current(html);
  }, [html]);
  return <div className="report" ref={host} />;
}
