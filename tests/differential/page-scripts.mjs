// Expressions that run in the page, the same in both browsers.

const ALL_ELEMENTS = `(function below(root) {
  return [...root.querySelectorAll("*")].flatMap((element) => [element, ...(element.shadowRoot ? below(element.shadowRoot) : [])]);
})(document)`;

/** True once the page has rendered and nothing on it is animating. */
export const IS_AT_REST = `"ready" in document.body.dataset &&
  [document, ...${ALL_ELEMENTS}.flatMap((element) => element.shadowRoot ?? [])]
    .every((root) => root.getAnimations().every((animation) => animation.playState !== "running"))`;

/** Gives each element a name that holds in both browsers, and returns the names. */
export const NUMBER_ELEMENTS = `${ALL_ELEMENTS}.map((element, index) => (element.dataset.node = element.localName + "-" + index))`;

/** The strings that locators are made from, hidden ones included. */
export const COLLECT_STRINGS = `(() => {
  const elements = ${ALL_ELEMENTS}.filter((element) => !element.matches("style, script"));
  const attribute = (name) => elements.map((element) => element.getAttribute(name));
  const contents = (selector) => elements.filter((element) => element.matches(selector)).map((element) => element.textContent);
  const ownTexts = elements.flatMap((element) => [...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data));
  const tidy = (strings) => [...new Set(strings.map((string) => string?.replace(/\\s+/g, " ").trim()).filter(Boolean))];
  return {
    labels: tidy([...contents("label, legend"), ...attribute("aria-label"), ...attribute("label"), ...attribute("title")]),
    placeholders: tidy(attribute("placeholder")),
    texts: tidy([...ownTexts, ...contents("a, button, h1, h2, h3, li, p, [slot]"), ...attribute("value")]),
    buttons: tidy(contents("button, [role=button]")),
    testids: tidy(attribute("data-testid")),
    tags: tidy(elements.map((element) => element.localName)),
  };
})()`;
