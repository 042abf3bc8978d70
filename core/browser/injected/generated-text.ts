// The text that style sheets add to a page.
import { mayHaveContent } from "./content-rules.js";
import { remembered } from "./memory.js";

/** The text that `::before` or `::after` adds. */
function pseudoText(element: Element, pseudo: "::before" | "::after"): string {
  // The browser draws the `label` of an option in this way.
  if (!mayHaveContent(element) || (pseudo === "::before" && element.matches("option[label], optgroup[label]")))
    return "";
  // Each property that is read computes the style anew.
  const style = getComputedStyle(element, pseudo);
  const text = spokenPart(style.content, false);
  if (text === undefined) return "";
  const { display, visibility } = style;
  if (display === "none" || visibility === "hidden") return "";
  return display === "inline" ? text : ` ${text} `;
}

export const textBefore = remembered((element: Element) => pseudoText(element, "::before"));
export const textAfter = remembered((element: Element) => pseudoText(element, "::after"));

/** What is said of an element whose whole content a style replaces. */
export function replacementText(element: Element): string | undefined {
  return mayHaveContent(element) ? spokenPart(getComputedStyle(element).content, true) : undefined;
}

/** The strings of a `content` value. Its alternative text, after a slash, wins. */
function spokenPart(content: string, needsAlternative: boolean): string | undefined {
  if (!content.includes('"')) return undefined;
  const tokens: string[] = content.match(/"(?:[^"\\]|\\.)*"|[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|\S+/g) ?? [];
  const spoken = tokens.slice(tokens.indexOf("/") + 1);
  if ((needsAlternative && !tokens.includes("/")) || !spoken.every((token) => token.startsWith('"'))) return undefined;
  return spoken
    .map((token) => token.slice(1, -1))
    .join("")
    .replace(
      /\\(?:([\da-f]{1,6}) ?|(.))/gi,
      (_, hex, plain) => plain ?? String.fromCodePoint(Number.parseInt(hex, 16)),
    );
}
