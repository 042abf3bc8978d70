/**
 * Gives the live page as HTML that needs nothing else: no scripts or images, and only the style rules in use.
 * It is sent to the page as text, so it can use nothing outside itself.
 */
export function freezePage() {
  const STATES = /::?(hover|focus(-within|-visible)?|active|visited|before|after|placeholder|marker)\b/g;
  const UNWANTED = "script, style, link, meta, base, noscript, template, object, embed, source";

  function isInUse({ selectorText }) {
    try {
      return document.querySelector(selectorText.replace(STATES, "")) !== null;
    } catch {
      return false;
    }
  }

  const rulesInUse = ({ cssRules = [] }) =>
    [...cssRules].flatMap((rule) => {
      if (rule instanceof CSSStyleRule) return isInUse(rule) ? rule.cssText : [];
      if (rule.media && !matchMedia(rule.media.mediaText).matches) return [];
      if (rule instanceof CSSSupportsRule && !CSS.supports(rule.conditionText)) return [];
      return rulesInUse(rule.styleSheet ?? rule);
    });

  function freezeElement(copy, live) {
    for (const { name, value } of [...copy.attributes]) {
      if (/^(on|src|autofocus)/.test(name)) copy.removeAttribute(name);
      else if (value.includes(location.origin)) copy.setAttribute(name, value.replaceAll(location.origin, ""));
    }
    if (live.matches("img")) Object.assign(copy.style, { width: `${live.width}px`, height: `${live.height}px` });
    if (live.matches("textarea")) copy.textContent = live.value;
    if (live.matches("option")) copy.toggleAttribute("selected", live.selected);
    if (live.matches("[type=checkbox], [type=radio]")) copy.toggleAttribute("checked", live.checked);
    else if (live.matches("input:not([type=password])") && live.value) copy.setAttribute("value", live.value);
  }

  const root = document.documentElement.cloneNode(true);
  const liveElements = document.documentElement.querySelectorAll("*");
  for (const [at, copy] of root.querySelectorAll("*").entries()) freezeElement(copy, liveElements[at]);
  for (const element of root.querySelectorAll(UNWANTED)) element.remove();

  const sheets = [...document.styleSheets].filter((sheet) => matchMedia(sheet.media.mediaText).matches);
  const style = document.createElement("style");
  style.textContent = [...sheets.flatMap(rulesInUse), "* { animation: none !important; transition: none !important }"]
    .join("\n")
    .replace(/url\("(\\.|[^"\\])*"\)/g, "none");
  root.querySelector("head").append(style);
  // biome-ignore lint/performance/useDomNodeTextContent: pages are told apart by the words that are shown
  return { html: root.outerHTML, address: location.pathname + location.search, text: document.body.innerText };
}
