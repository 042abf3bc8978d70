// Roles, by ARIA and its HTML mappings. A differential test holds them to Playwright's.
import { words } from "./dom.js";
import { remembered } from "./memory.js";

/** The tags that may imply each role. */
const TAGS: Record<string, string> = {
  article: "article",
  banner: "header",
  blockquote: "blockquote",
  button: "button,input",
  caption: "caption",
  cell: "td",
  checkbox: "input",
  code: "code",
  columnheader: "th",
  combobox: "input,select",
  complementary: "aside",
  contentinfo: "footer",
  definition: "dd",
  deletion: "del",
  dialog: "dialog",
  document: "html",
  emphasis: "em",
  figure: "figure",
  form: "form",
  gridcell: "td",
  group: "details,fieldset,optgroup",
  heading: "h1,h2,h3,h4,h5,h6",
  img: "img,svg",
  insertion: "ins",
  link: "a,area",
  list: "menu,ol,ul",
  listbox: "datalist,select",
  listitem: "li",
  main: "main",
  mark: "mark",
  math: "math",
  meter: "meter",
  navigation: "nav",
  option: "option",
  paragraph: "p",
  progressbar: "progress",
  radio: "input",
  region: "section",
  row: "tr",
  rowgroup: "tbody,tfoot,thead",
  rowheader: "th",
  search: "search",
  searchbox: "input",
  separator: "hr",
  slider: "input",
  spinbutton: "input",
  status: "output",
  strong: "strong",
  subscript: "sub",
  superscript: "sup",
  table: "table",
  term: "dfn,dt",
  textbox: "input,textarea",
  time: "time",
};
const USUAL_ROLES = new Map(Object.entries(TAGS).flatMap(([role, tags]) => tags.split(",").map((tag) => [tag, role])));
const ROLES =
  words(`${Object.keys(TAGS).join(" ")} alert alertdialog application directory feed generic grid log marquee
  menu menubar menuitem menuitemcheckbox menuitemradio none note presentation radiogroup scrollbar switch tab tablist
  tabpanel timer toolbar tooltip tree treegrid treeitem`);
const INPUT_ROLES: Record<string, string | null> = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  hidden: null,
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};
const TAKES_SUGGESTIONS = words("email search tel text url");
/** The parents whose `role="none"` passes on to a tag. */
const WHOLES = new Map(
  Object.entries({
    dd: "dl div",
    div: "dl",
    dt: "dl div",
    li: "ol ul",
    tbody: "table",
    td: "tr",
    tfoot: "table",
    th: "tr",
    thead: "table",
    tr: "table tbody tfoot thead",
  }).map(([part, wholes]) => [part, words(wholes)]),
);
export const TAKES_NO_LABEL = words(`caption code deletion emphasis generic insertion paragraph presentation strong
  subscript superscript`);
const LABELLED = "[aria-label], [aria-labelledby]";
const WITH_GLOBAL_ARIA = `[aria-atomic], [aria-busy], [aria-controls], [aria-current], [aria-describedby], [aria-details],
  [aria-dropeffect], [aria-flowto], [aria-grabbed], [aria-hidden], [aria-keyshortcuts], [aria-live], [aria-owns],
  [aria-relevant], [aria-roledescription]`;
const FOCUSABLE = "a[href], area[href], button, details, input:not([hidden]), select, textarea";
const SECTIONING = `:is(article, aside, main, nav, section):not([role]), [role=article], [role=complementary], [role=main],
  [role=navigation], [role=region]`;

export function isPlain(role: string | null): boolean {
  return role === "none" || role === "presentation";
}

/** A selector for all that may have the role. */
export function bearersOf(role: string): string {
  if (isPlain(role)) return "*";
  return Object.hasOwn(TAGS, role) ? `[role],${TAGS[role]}` : "[role]";
}

export const roleOf = remembered((element: Element): string | null => {
  const written = writtenRole(element);
  if (written && !isPlain(written)) return written;
  const own = roleOfTag(element);
  const implied = own && (inheritedPlainness(element) ?? own);
  return written && !resistsPlainness(element, implied) ? written : implied;
});

function writtenRole(element: Element): string | undefined {
  const choices = element.getAttribute("role")?.toLowerCase().split(/\s+/);
  return choices?.find((role) => ROLES.has(role));
}

function closestThroughHosts(element: Element, selector: string): Element | null {
  const found = element.closest(selector);
  const root = found ? undefined : element.getRootNode();
  return root instanceof ShadowRoot ? closestThroughHosts(root.host, selector) : found;
}

function hasTabIndex(element: Element): boolean {
  return !Number.isNaN(Number(element.getAttribute("tabindex") ?? Number.NaN));
}

function hasGlobalAria(element: Element, role: string | null): boolean {
  return element.matches(WITH_GLOBAL_ARIA) || (!TAKES_NO_LABEL.has(role ?? "") && element.matches(LABELLED));
}

/** What takes the focus, or carries ARIA of its own, keeps its role. */
function resistsPlainness(element: Element, role: string | null): boolean {
  const takesFocus =
    (element.matches(FOCUSABLE) || hasTabIndex(element)) && !element.matches(":disabled:not(fieldset)");
  return takesFocus || hasGlobalAria(element, role);
}

function inheritedPlainness(part: Element): string | undefined {
  const wholes = WHOLES.get(part.localName);
  const whole = wholes && part.parentElement;
  if (!whole || !wholes.has(whole.localName)) return undefined;
  const role = writtenRole(whole) ?? null;
  return role && isPlain(role) && !resistsPlainness(whole, role) ? role : inheritedPlainness(whole);
}

function roleOfTag(element: Element): string | null {
  const tag = element.localName;
  const usual = USUAL_ROLES.get(tag) ?? null;
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? usual : null;
    case "footer":
    case "header":
      return closestThroughHosts(element, SECTIONING) ? null : usual;
    case "form":
    case "section":
      return element.matches(LABELLED) ? usual : null;
    case "img": {
      const isDecoration = element.getAttribute("alt") === "" && !element.getAttribute("title");
      return isDecoration && !hasGlobalAria(element, usual) && !hasTabIndex(element) ? "presentation" : usual;
    }
    case "input": {
      const { type, list } = element as HTMLInputElement;
      if (list && TAKES_SUGGESTIONS.has(type)) return "combobox";
      return type in INPUT_ROLES ? (INPUT_ROLES[type] ?? null) : "textbox";
    }
    case "select": {
      const { multiple, size } = element as HTMLSelectElement;
      return multiple || size > 1 ? "listbox" : "combobox";
    }
    case "td": {
      const table = closestThroughHosts(element, "table");
      return table && writtenRole(table)?.endsWith("grid") ? "gridcell" : "cell";
    }
    case "th":
      return headerRole(element);
    default:
      return usual;
  }
}

function headerRole(cell: Element): string | null {
  const scope = cell.getAttribute("scope");
  if (scope === "col" || scope === "colgroup") return "columnheader";
  if (scope === "row" || scope === "rowgroup") return "rowheader";
  const neighbours = [cell.previousElementSibling, cell.nextElementSibling].filter((other) => other !== null);
  if (!neighbours.length) return (cell.closest("table")?.rows.length ?? 2) > 1 ? "columnheader" : null;
  const holdsData = (other: Element) =>
    other.localName === "td" && (other.textContent?.trim() || other.children.length);
  return neighbours.some(holdsData) ? "rowheader" : "columnheader";
}
