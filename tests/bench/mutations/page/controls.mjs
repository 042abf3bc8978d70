// What a person sees of a page's controls. It shares no code with the engine, since it is the engine's judge.

/** Marks the true element, and its equivalents. The witness removes it before the engine looks. */
export const TRUTH = "data-true-element";
export const TEST_IDS = ["data-testid", "data-test", "data-cy", "data-qa"];
export const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, caption";
export const FIELDS = "textarea, input:is(:not([type]), [type=text], [type=search], [type=email], [type=url])";
export const BUTTONS = "button, [role=button], input:is([type=submit], [type=button])";
const CONTROLS = `${FIELDS}, ${BUTTONS}, a[href], input[type=checkbox], [role=tab], [role=menuitem]`;

export const all = (selector, root = document.body) => [...root.querySelectorAll(selector)];
export const withDescendants = (root) => [root, ...all("*", root)];
export const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
export const hasWords = (text) => /\p{L}{2}/u.test(text);
export const isField = (element) => element.matches(FIELDS);
export const isPressable = (element) => element.matches(`${BUTTONS}, a`);
export const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
export const shownControls = () => all(CONTROLS).filter(isShown);

export function textNodesOf(root) {
  const nodes = withDescendants(root).flatMap((element) => [...element.childNodes]);
  return nodes.filter((node) => node.nodeType === Node.TEXT_NODE && tidy(node.data));
}

export function labelsOf(control) {
  const ids = control.getAttribute("aria-labelledby")?.split(" ") ?? [];
  return [...(control.labels ?? []), ...ids.map((id) => document.getElementById(id))].filter(Boolean);
}

export function captionOf(control) {
  const captions = [
    control.matches("input, textarea") ? control.matches(BUTTONS) && control.value : control.textContent,
    labelsOf(control)[0]?.textContent,
    ...["aria-label", "placeholder", "title"].map((name) => control.getAttribute(name)),
  ];
  const caption = tidy(captions.find((it) => it && hasWords(it)));
  return caption.replace(/^[^\p{L}\d]+|[^\p{L}\d)]+$/gu, "");
}

/** Where a link leads, unless it is only a handle for a script. */
export function destinationOf(control) {
  const href = control.getAttribute("href");
  return href && !/^(#?$|javascript:)/.test(href) ? href : undefined;
}

const alikeSiblingsOf = (element) =>
  [...element.parentElement.children].filter(
    (it) => it !== element && it.localName === element.localName && it.classList[0] === element.classList[0],
  );

/** The table row, list item or card that holds a control, if it has others of its kind beside it. */
export function rowOf(control) {
  const tableRow = control.closest("tbody > tr");
  if (tableRow) return tableRow.parentElement.children.length > 1 ? tableRow : undefined;
  for (let row = control.parentElement; row && row !== document.body; row = row.parentElement) {
    const siblings = alikeSiblingsOf(row);
    const repeatsControl = (it) => all(CONTROLS, it).some((other) => captionOf(other) === captionOf(control));
    if (siblings.length && (row.matches("li, article") || siblings.some(repeatsControl))) return row;
  }
}

/** The text nodes whose words no other row has. */
export function keyNodesOf(row) {
  const others = [...row.parentElement.children].filter((it) => it !== row);
  const common = new Set(others.flatMap(textNodesOf).map((node) => tidy(node.data)));
  const isKey = (node) => hasWords(node.data) && !common.has(tidy(node.data)) && isShown(node.parentElement);
  return textNodesOf(row).filter(isKey);
}

export function keyOf(control) {
  const row = rowOf(control);
  return row
    ? tidy(
        keyNodesOf(row)
          .map((node) => node.data)
          .join(" "),
      )
    : "";
}

const kindOf = (control) => (isPressable(control) ? "pressable" : isField(control) ? "field" : "choice");
const looksLike = (a, b) => kindOf(a) === kindOf(b) && captionOf(a).toLowerCase() === captionOf(b).toLowerCase();

/** Controls that do the same thing, such as a form's Save at its top and at its foot. */
export function equivalentsOf(control) {
  const destination = destinationOf(control);
  const isEquivalent = (other) =>
    destination
      ? destinationOf(other) === destination
      : control.form &&
        other.form === control.form &&
        control.type === "submit" &&
        looksLike(other, control) &&
        rowOf(other) === rowOf(control);
  return all(CONTROLS).filter((other) => other === control || isEquivalent(other));
}

/** Whether a control's caption, with its row's key, sets it apart from all that are not `equivalents`. */
export function canBeToldApart(control, equivalents) {
  const twins = shownControls().filter((other) => !equivalents.includes(other) && looksLike(other, control));
  if (captionOf(control) && !twins.length) return true;
  const key = keyOf(control);
  return key !== "" && twins.every((twin) => keyOf(twin) !== key);
}

export function canBeUsed(control) {
  if (!isShown(control) || control.disabled || control.readOnly) return false;
  if (control.closest("[aria-hidden=true], [aria-disabled=true], [inert]")) return false;
  control.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const [box] = control.getClientRects();
  if (!box || box.width < 4 || box.height < 4) return false;
  const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  return hit?.closest(CONTROLS) === control;
}
