// Which elements the style sheets may give `content`. It spares asking each element of a large page for its style.
import { queryAll, queryEach, treesIn } from "./dom.js";
import { remembered } from "./memory.js";

/** Fewer are quicker to ask than the style sheets are to read. */
export const MANY_ELEMENTS = 1000;
/** Each one is tried on every element. */
const MOST_SELECTORS = 100;

/** Throws where the rules cannot be read, or their selectors do not stand alone. */
function collectSelectors(rules: CSSRuleList, isNested: boolean, selectors: string[]): string[] {
  for (const rule of rules as Iterable<CSSStyleRule & Partial<CSSImportRule>>) {
    if (rule.style?.content) {
      if (isNested || !rule.selectorText) throw new Error("The rule depends on another");
      selectors.push(rule.selectorText.replace(/::(before|after)\b/g, ":is(*)"));
    }
    const inner = (rule.styleSheet ?? rule).cssRules;
    if (inner?.length) collectSelectors(inner, isNested || "selectorText" in rule || "start" in rule, selectors);
  }
  return selectors;
}

/** An icon font has thousands of rules, nearly all for a class that the page does not use. */
function withoutUnusedClasses(selectors: string[], page: Document): string[] {
  const lists = new Set(queryAll(page, "[class]").map((it) => it.getAttribute("class")));
  const used = new Set([...lists].join(" ").toLowerCase().split(/\s+/));
  function isUnused(selector: string): boolean {
    const name = /^\s*\w*\.([\w-]+)(?:[ .:[]|$)/.exec(selector)?.[1];
    return !!name && !used.has(name.toLowerCase());
  }
  return selectors.filter((list) => !list.split(",").every(isUnused));
}

/** Null if the sheets do not tell, and each element must be asked. */
export const withContentIn = remembered((page: Document): Set<Element> | null => {
  if (treesIn(page).length > 1) return null;
  try {
    const sheets = [...page.styleSheets, ...page.adoptedStyleSheets];
    const all = sheets.flatMap((sheet) => collectSelectors(sheet.cssRules, false, []));
    const selectors = all.length > MOST_SELECTORS / 10 ? withoutUnusedClasses(all, page) : all;
    if (selectors.length > MOST_SELECTORS) return null;
    return new Set(queryEach(page, ["[style*=content i]", ...selectors]));
  } catch {
    return null;
  }
});

const tallyIn = remembered((_: Document) => ({ asked: 0 }));

export function mayHaveContent(element: Element): boolean {
  return ++tallyIn(document).asked < MANY_ELEMENTS || (withContentIn(document)?.has(element) ?? true);
}
