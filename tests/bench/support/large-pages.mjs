// Pages of 50,000 elements in three shapes, and a dozen ordinary steps on each.
import { once } from "node:events";
import { createServer } from "node:http";

const ELEMENTS = 50_000;
const WORDS = "amber birch cedar delta ember fjord grove heath inlet juniper kelp larch moss nettle oak".split(" ");

/** No two records have the same title. */
const title = (at) =>
  [...at.toString(WORDS.length).padStart(4, "0")].map((it) => WORDS[Number.parseInt(it, 16)]).join(" ");
const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("\n");

const row = (at) => `<tr id="record-${at}"><td><input type="checkbox" aria-label="Select ${title(at)}"></td>
  <td><a href="#${at}">${title(at)}</a></td><td>Note on ${title(at)}</td><td><span class="tag">Open</span></td>
  <td><button>Edit</button></td></tr>`;
const card = (at) => `<div class="card" id="record-${at}"><div><h3><a href="#${at}">${title(at)}</a></h3></div>
  <div><p>Note on ${title(at)}</p><label><input type="checkbox"> Select ${title(at)}</label><span class="tag">Open</span>
  <button>Edit</button></div></div>`;
const shelf = (at) =>
  `<section><h2>Shelf ${at}</h2><div>${repeat(50, (place) => card(at * 50 + place))}</div></section>`;
const entry = (at) => `<li id="record-${at}"><a href="#${at}">${title(at)}</a></li>`;

export const SHAPES = {
  table: () => `<table>${repeat(ELEMENTS / 10, row)}</table>`,
  cards: () => repeat(ELEMENTS / 500, shelf),
  links: () => `<ul>${repeat(ELEMENTS / 2, entry)}</ul>`,
};

const page = (records) => `<!doctype html><html lang="en"><title>Records</title>
<style>*, ::before, ::after { box-sizing: border-box } .tag::before { content: "• " } .card { border: 1px solid }</style>
<header><h1>Records</h1>
  <label>Search <input name="search"></label><input name="comment" placeholder="Comment">
  <label>Order <select><option>Newest</option><option>Oldest</option></select></label>
  <label><input type="checkbox"> Archived</label><button id="apply">Apply</button><button>Export</button>
  <p role="status">0 clicks</p>
</header>
<main>${records}</main>
<script>
  let clicks = 0;
  addEventListener("click", (event) => {
    if (!event.target.matches("a, button")) return;
    event.preventDefault();
    document.querySelector("[role=status]").textContent = ++clicks + " clicks";
  });
</script>`;

const by = (kind, value, options) => ({ by: kind, value, options });
const click = (locator) => ({ op: "click", locator });

export const STEPS = [
  { op: "fill", locator: by("label", "Search"), value: "cedar" },
  { op: "fill", locator: by("placeholder", "Comment"), value: "Seen" },
  { op: "select", locator: by("role", "combobox", { name: "Order" }), value: "Oldest" },
  { op: "check_box", locator: by("label", "Archived"), checked: true },
  click(by("role", "button", { name: "Apply" })),
  click(by("role", "link", { name: title(4000), exact: true })),
  click(by("text", title(2500), { exact: true })),
  click(by("css", "#record-1200 a")),
  click(by("role", "link", { name: title(30) })),
  { op: "fill", locator: by("role", "textbox", { name: "Search" }), value: "oak" },
  click(by("text", "Export")),
  { op: "wait_until", kind: "visible", locator: by("text", "6 clicks") },
];

/** Serves each shape at its name. */
export async function serveLargePages() {
  const pages = new Map(Object.entries(SHAPES).map(([name, make]) => [`/${name}`, page(make())]));
  const server = createServer(({ url }, response) =>
    response.writeHead(pages.has(url) ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(pages.get(url)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
