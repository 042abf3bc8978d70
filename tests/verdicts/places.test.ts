// Where a drag ends, what a scroll turns, and the row of a lone button are held to what was recorded.
import { button, click, css, step, text } from "../support/steps.ts";
import { fails, passes } from "./cases.ts";

const card = "<p draggable=true>Card</p>";
const column = (
  name,
  cards = "",
) => `<div class=column id=${name} style="height:60px;overflow:auto" ondragover="return false"
  ondrop="hit('${name}')" onscroll="this.onscroll = null; hit('${name}')"><b>${name}</b> ${cards}<div style="height:200px"></div></div>`;
const board = (...columns) => card + columns.join("");

for (const [name, stepOn] of [
  ["a drop", (to) => step("drag", { locator: text("Card", { exact: true }), to })],
  ["a scroll", (locator) => step("scroll", { locator, by: 50 })],
]) {
  const second = { before: board(column("Open"), column("Done")), steps: [stepOn({ ...css(".column"), index: 1 })] };
  passes(`${name} by position goes to the recorded place`, { ...second, seen: ["Done"] });
  fails(`${name} by position does not go to another place`, /not the recorded element/, {
    ...second,
    after: board(column("Open"), column("Archive"), column("Done")),
  });
  passes(`${name} by name goes to a place that holds other things now`, {
    before: board(column("Open"), column("Done", "Paint the fence")),
    after: board(column("Open", "Paint the fence"), column("Done", "Delete old files")),
    steps: [stepOn(css("#Done"))],
    seen: ["Done"],
  });
}

const remove = (name, more = "") => `<button class=remove ${more} onclick="hit('${name}')">Remove</button>`;
const hovered = (first) =>
  `<style>.line:not(:first-of-type) button { display: none }</style>${[first, "Bob", "Cy"].map((name) => `<div class=line><b>${name}</b> ${remove(name)}</div>`).join("")}`;
const described = (first) =>
  [first, "Bob"]
    .map(
      (name, at) =>
        `<div ${at ? "hidden" : ""}><div class=line><b id=n${at}>${name}</b> ${remove(name, `aria-describedby=n${at}`)}</div></div>`,
    )
    .join("");

for (const [name, page] of Object.entries({ hovered, described })) {
  const flow = { before: page("Ann"), steps: [click(button("Remove"))] };
  passes(`a button whose ${name} twins are hidden is found`, { ...flow, seen: ["Ann"] });
  fails(`a button whose ${name} twins are hidden belongs to its row`, /another row/, { ...flow, after: page("Dan") });
}
