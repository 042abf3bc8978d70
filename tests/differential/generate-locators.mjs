// Makes locators of every kind out of what a page holds. Many match nothing or several, on purpose.

export const KINDS = ["role", "label", "placeholder", "text", "testid", "css"];

const ROLES = `alert alertdialog application article banner blockquote button caption cell checkbox code columnheader
  combobox complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell
  group heading img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
  menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio radiogroup
  region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript
  superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`.split(
  /\s+/,
);

const SELECTORS = [
  "main button",
  "form input",
  "form > *",
  "div > input",
  "label + input",
  "h1 ~ nav",
  "tr > :first-child",
  "li:nth-child(2)",
  "input:checked",
  ":disabled",
  "button:not([disabled])",
  "label:has(input)",
  ":is(h1, h2, h3)",
  "textarea, select, a[href]",
  "[aria-expanded=false]",
  '[type="CHECKBOX" i]',
  "[part~=base]",
  "button:visible",
  'button:has-text("e")',
];

/** The role and name on each line of a snapshot. YAML may have wrapped the two in single quotes. */
function namedRoles(snapshot) {
  return [...snapshot.matchAll(/^ *- ('?)(\w+) ("(?:[^"\\]|\\.)*")/gm)].map(([, quote, role, name]) => ({
    role,
    name: JSON.parse(quote ? name.replaceAll("''", "'") : name),
  }));
}

/** The whole string, then in turn one of three ways to get it slightly wrong. */
function spellings(string, turn) {
  const middle = [...string].slice(1, 9).join("").trim() || string;
  const others = [
    { string: middle.toUpperCase(), exact: false },
    { string: ` ${string.replaceAll(" ", "  ")} `, exact: false },
    { string: string.toLowerCase(), exact: true },
  ];
  return [{ string, exact: true }, others[turn % others.length]];
}

function locatorsFrom(snapshot, strings) {
  const spelled = (by, values) =>
    values.flatMap(spellings).map(({ string, exact }) => ({ by, value: string, options: { exact } }));
  // Buttons' texts reach the hidden ones too, which no snapshot names.
  const roles = [...namedRoles(snapshot), ...strings.buttons.map((name) => ({ role: "button", name }))];
  return {
    role: [
      ...ROLES.map((value) => ({ by: "role", value })),
      ...roles.flatMap(({ role, name }, turn) =>
        spellings(name, turn).map(({ string, exact }) => ({
          by: "role",
          value: role,
          options: { name: string, exact },
        })),
      ),
    ],
    label: spelled("label", strings.labels),
    placeholder: spelled("placeholder", strings.placeholders),
    text: spelled("text", strings.texts),
    testid: strings.testids
      .flatMap((id) => [id, id.toUpperCase(), id.slice(1)])
      .map((value) => ({ by: "testid", value })),
    css: [...strings.tags, ...SELECTORS].map((value) => ({ by: "css", value })),
  };
}

const distinct = (queries) => [...new Map(queries.map((query) => [JSON.stringify(query), query])).values()];

/** Queries of one kind over the whole page. */
export function pageQueries(kind, snapshot, strings) {
  return distinct(locatorsFrom(snapshot, strings)[kind].map((locator) => ({ locator })));
}

/** Queries for what the scope's snapshot shows, and a sample of the page's others, which it must keep out. */
export function scopedQueries(scope, snapshot, strings) {
  const shown = (string) => string && snapshot.includes(string);
  const isWanted = ({ by, value, options }, index) =>
    index % 20 === 0 || (index % 2 === 0 && shown(options?.name ?? (by === "role" ? `- ${value}` : value)));
  const locators = Object.values(locatorsFrom(snapshot, strings)).flatMap((ofKind) => ofKind.filter(isWanted));
  return distinct(locators.map((locator) => ({ locator, scope })));
}
