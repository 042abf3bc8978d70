// Between tabs, through history, and along a list.
import { replayCase } from "../support/replaying.ts";
import { respond } from "../support/site.ts";
import { briefly, button, click, css, evaluate, link, report, step, text, visible } from "../support/steps.ts";

const tab = (args) => step("tab", args);
const history = (way) => step("navigate", { history: way });
const scroll = (args) => step("scroll", args);
const WHERE = report("location.pathname + location.hash");
const TABS = { html: "<a target=_blank href=/terms>Terms</a>", pages: { "/terms": "Small print" } };
const OPEN = [click(link("Terms")), visible(text("Small print"))];

replayCase("tabs are chosen by index or address, and closed", {
  ...TABS,
  steps: [...OPEN, tab({ index: 0 }), WHERE, tab({ url: "**/terms" }), WHERE, tab({ close: true }), WHERE],
  seen: ["/", "/terms", "/"],
});

replayCase("a tab that is not there fails with those that are", {
  ...TABS,
  steps: [...OPEN, tab({ index: 2, ...briefly })],
  fails: "element_not_found",
  detail: /the tabs are 0: \S+, 1: \S+terms/,
});

replayCase("the only tab is not closed", {
  ...TABS,
  steps: [...OPEN, tab({ index: 0, close: true }), WHERE, tab({ close: true, ...briefly })],
  seen: ["/terms"],
  fails: "element_not_found",
  detail: /only one tab/,
});

replayCase("history moves between documents and within one", {
  html: "<a href=/next?delay=200>Next</a>",
  pages: { "/next": "<script>onload = () => saw('load')</script>" },
  steps: [
    ...[click(link("Next")), evaluate("history.pushState(1, '', '#a')"), history("back"), WHERE],
    ...[history("back"), WHERE, history("forward"), WHERE, history("reload")],
  ],
  seen: ["load", "/next", "/", "load", "/next", "load"],
});

replayCase("there is no page before the first", {
  steps: [history("back")],
  fails: "navigation_failed",
  detail: /no page to go back to/,
});

let visits = 0;
replayCase("a reload that gets an error fails", {
  pages: { "/": (request, response) => respond(visits++ ? 500 : 200, {}, "Page")(request, response) },
  steps: [history("reload")],
  fails: "navigation_failed",
  detail: /got 500/,
});

const ROWS = `<div id=list style="height:120px;overflow:auto"><div id=rows style="height:3000px;position:relative"></div></div>
  <script>
  function draw() {
    const first = Math.floor(list.scrollTop / 30);
    const row = (n) => '<button onclick="saw(textContent)" style="position:absolute;top:' + n * 30 + 'px">Row ' + n + '.</button>';
    rows.innerHTML = [0, 1, 2, 3, 4].map((n) => first + n).filter((n) => n < 100).map(row).join("");
  }
  list.onscroll = () => setTimeout(draw, 90);
  draw();
  </script>`;

replayCase("a list that draws late is searched both ways, in a frame of another site", {
  html: `<iframe src=OTHER/rows></iframe>`,
  pages: { "/rows": ROWS },
  steps: [
    scroll({ scope: "iframe", locator: css("#list"), until: button("Row 31.") }),
    click(button("Row 31."), { scope: "iframe" }),
    scroll({ scope: "iframe", locator: css("#list"), until: button("Row 12."), by: { y: -1000 } }),
    click(button("Row 12."), { scope: "iframe" }),
  ],
  seen: ["Row 31.", "Row 12."],
});

replayCase("a page that loads more at its end is followed", {
  html: `<script>
    let count = 0, isBusy = false;
    const add = () => document.documentElement.insertAdjacentHTML("beforeend", '<p style="height:900px">Part ' + ++count);
    onscroll = async () => {
      if (isBusy || scrollY + innerHeight < document.documentElement.scrollHeight - 50) return;
      isBusy = true; await fetch("/?delay=400"); add(); isBusy = false;
    };
    onload = add;
  </script>`,
  steps: [scroll({ until: text("Part 3") }), report("count")],
  seen: ["3"],
});

replayCase("the wheel moves what was named, and not a list in its middle", {
  html: `<div id=inner style="height:500px;width:70%;overflow:auto"><p style="height:3000px;width:3000px"></div><p style="height:3000px">`,
  steps: [
    scroll({ by: 150 }),
    scroll({ locator: css("#inner"), by: { x: 40 } }),
    report("[scrollY, inner.scrollTop, inner.scrollLeft]"),
  ],
  seen: ["150,0,40"],
});

replayCase("a search that reaches the end fails", {
  html: "<p>Short",
  steps: [scroll({ until: text("Footer"), ...briefly })],
  fails: "element_not_found",
  detail: /the end came first/,
});
