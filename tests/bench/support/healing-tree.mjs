// A page as plain data, so that a change is an edit to a copy of it.

export const h = (tag, attributes, ...children) => ({ tag, attributes, children: children.flat() });

export const nodesOf = (node) => (typeof node === "string" ? [] : [node, ...node.children.flatMap(nodesOf)]);
export const parentOf = (page, node) => nodesOf(page).find((it) => it.children.includes(node));
export const controlOf = (page, key) => nodesOf(page).find((it) => it.attributes["data-is"] === key);

export function replace(page, node, ...others) {
  const { children } = parentOf(page, node);
  children.splice(children.indexOf(node), 1, ...others);
}

function markup(node) {
  if (typeof node === "string") return node;
  const attributes = Object.entries(node.attributes).filter(([, value]) => value !== undefined);
  const opening = `<${node.tag}${attributes.map(([name, value]) => ` ${name}="${value}"`).join("")}>`;
  return node.tag === "input" ? opening : `${opening}${node.children.map(markup).join(" ")}</${node.tag}>`;
}

// The page tells the server what each click or input reached. `data-is` is the truth, and no locator reads it.
const WITNESS = `<!doctype html><meta charset=utf-8><link rel=icon href=data:,>
<style>.grid { display: flex; flex-wrap: wrap; gap: 8px } .card { border: 1px solid; width: 180px }</style>
<script>
for (const type of ["click", "input"]) addEventListener(type, (event) => {
  const element = event.target.closest("label")?.control ?? event.target.closest("[data-is]") ?? event.target;
  const request = new XMLHttpRequest();
  request.open("POST", location.pathname, false);
  request.send(element.dataset.is ?? element.localName);
  if (element.matches("a, button")) event.preventDefault();
}, true);
</script>`;

export const render = (page) => WITNESS + markup(page);
