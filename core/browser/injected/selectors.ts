// CSS selectors. ivya adds Playwright's pseudo-classes, and follows combinators into shadow roots.
import { Ivya } from "ivya";
import { type Root, treesIn } from "./dom.js";

/** Tags, ids, classes, attributes and combinators, and nothing else. */
const PLAIN = /^(?:[\w\s#.>+~,*-]|\[[^[\]]*\])+$/;

function nativeMatches(root: Root, selector: string): Element[] | undefined {
  if (!(root instanceof Document) || !PLAIN.test(selector) || treesIn(root).length > 1) return undefined;
  try {
    return [...root.querySelectorAll(selector)];
  } catch {
    return undefined;
  }
}

export function bySelector(root: Root, selector: string): Element[] {
  const matches = nativeMatches(root, selector);
  if (matches) return matches;
  const engine = Ivya.create({ browser: "chromium", testIdAttribute: "data-testid", exact: false });
  return engine.querySelectorAll(engine.parseSelector(selector), root);
}
