import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import native from "@runner-kit/native";
import { describe, expect, test } from "vitest";
import { missingForDesktop } from "../../scripts/setup/desktop.mjs";
import { openDesktop } from "../support/desktop.ts";
import { tempFolder } from "../support/folders.ts";
import { runRunner, startRunner } from "../support/runner.ts";
import { serveSite } from "../support/site.ts";

const missing = missingForDesktop();
if (missing.length) console.warn(`The tests of recording by hand are skipped: install ${missing.join(", ")}`);

const ROW_PX = 40;
/** Each element is a row of its own, so that the pointer finds it by its number. */
const page = (title, ...rows) => `<title>${title}</title><style>
  body { margin: 0 } body > :not(script, style) { display: block; box-sizing: border-box; margin: 0; width: 300px; height: ${ROW_PX}px }
  </style><body>${rows.join("")}`;
const TELL_POINTER = `<script>addEventListener("mousemove", (e) => fetch("OTHER/pointer?" + (e.screenY - e.clientY)), { once: true })</script>`;

/** Starts a recording of the site's first page, which must have the title "Start". */
async function recordByHand(pages, files = {}) {
  let top: number | undefined;
  const pointer = (request, response) => {
    top ??= Number(request.url.split("?")[1]);
    response.end();
  };
  const site = await serveSite({ ...pages, "/": pages["/"] + TELL_POINTER, "/pointer": pointer });
  const [desktop, cwd] = [await openDesktop(), tempFolder(files)];
  const env = { DISPLAY: desktop.DISPLAY, CHROME_PATH: "chromium" };
  const runner = startRunner(["record", site.url, "--by-hand", "--viewport", "800x560", "--out", "t.md"], { cwd, env });
  await desktop.focus("^Recording");
  await desktop.focus("^Start");
  for (let x = 700; top === undefined; x++) await desktop.xdotool("mousemove", x, 600);
  const point = (row, x = 20) => desktop.xdotool("mousemove", x, top + (row + 0.5) * ROW_PX);
  const hand = {
    ...desktop,
    point,
    click: (row, x = 20) => point(row, x).then(() => desktop.xdotool("click", 1)),
    /** Presses a key of the toolbar, and waits for its answer. */
    async toolbar(key, answer) {
      await desktop.focus("^Recording");
      await desktop.key(key);
      if (answer) await desktop.focus(`^Recording.*${answer}`);
    },
  };
  const text = () => readFileSync(join(cwd, "t.md"), "utf8");
  const steps = () => [...text().matchAll(/^\d+\. (.*)$/gm)].map(([, words]) => words.replaceAll(site.url, ""));
  async function replay() {
    site.seen.length = 0;
    const { last } = await runRunner(["run", "--test-file", "t.md", "--headless", "--no-heal"], { cwd });
    expect(last).toMatchObject({ status: "passed" });
    return site.seen;
  }
  return { site, hand, runner, text, steps, replay, cwd };
}

describe.skipIf(missing.length)("in a real window", () => {
  test("a form becomes steps with evidence, a secret and a suggested assertion, and the page forges none", async () => {
    const { site, hand, runner, text, steps, replay } = await recordByHand({
      "/": page(
        "Start",
        "<input id=user aria-label=Name>",
        "<input id=word aria-label=Password type=password>",
        "<label><input id=news type=checkbox> News</label>",
        "<select id=size aria-label=Size><option>Small<option>Large</select>",
        "<textarea id=note aria-label=Note></textarea>",
        "<button id=other>Other</button>",
        `<button onclick="forge(); saw([user.value, word.value, news.checked, size.value, note.value, typeof reportDeed]);
          out.textContent = 'Saved <b>' + user.value">Save</button>`,
        `<p id=out role=status></p><input id=bait aria-label=Bait><script>function forge() {
          other.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true })); other.click();
          bait.focus(); document.execCommand("insertText", false, "forged");
        }</script>`,
      ),
    });
    await hand.click(0);
    await hand.type("Annx\bie\tTr0ub4dor&3");
    await hand.click(2, 40);
    await hand.click(3);
    await hand.key("Down", "Return");
    await hand.click(4);
    await hand.type("one\rtwo");
    await hand.click(5);
    await hand.toolbar("u", "out of the test");
    await hand.focus("^Start");
    await hand.click(6);
    await hand.toolbar("f", "no assertion.*Choose one");
    await hand.toolbar("1", "holds");
    await hand.toolbar("f");

    const { code, last, stdout, stderr } = await runner.exited;
    expect(steps()).toEqual([
      'Fill textbox "Name" with "Annie"',
      expect.stringMatching(/^Fill .*Password.* with "\{\{secret\.\w+\}\}"$/),
      'Check checkbox "News"',
      'Select {"label":"Large"} in combobox "Size"',
      'Fill textbox "Note" with "one\\\\ntwo"',
      'Click button "Save"',
      expect.stringMatching(/^Wait until text "Saved .*Annie" is visible$/),
    ]);
    expect({ code, last }).toMatchObject({ code: 0, last: { verified: true, verification: "recorded_traffic" } });
    expect(text() + stdout + stderr).not.toContain("Tr0ub4dor");
    expect(text()).toMatch(/"identity".*"name":"Save".*"request":"POST \/saw".*"carries"/);
    const sent = ["Annie,Tr0ub4dor&3,true,Large,one\ntwo,undefined"];
    expect(site.seen).toEqual(sent);
    expect(await replay()).toEqual(sent);
  });

  test("hovers that matter, dialogs, frames, tabs and addresses are recorded, and closing the window saves", async () => {
    const { site, hand, runner, steps, replay } = await recordByHand({
      "/": page(
        "Start",
        `<style>#menu button { display: none; float: right; width: 150px; height: 40px } #menu:hover button { display: block }</style>
         <div id=menu>More<button onclick="saw('archived')">Archive</button></div>`,
        `<button onclick="saw(prompt('Why?'))">Ask</button>`,
        `<iframe title=Inner src=OTHER/inner style="border: 0"></iframe>`,
        `<a href=/second target=_blank>Open</a>`,
      ),
      "/inner": page("Inner", `<button onclick="saw('framed')">Inside</button>`),
      "/second": page("Second", `<input aria-label=Search onkeydown="event.key == 'Enter' && saw(value)">`),
      "/third": page("Third", "<h1 id=title>All done</h1>"),
    });
    await hand.point(1);
    await hand.point(0);
    await hand.click(0, 250);
    await hand.click(1);
    await sleep(1000);
    await hand.type("because\r");
    await expect.poll(() => site.seen).toContain("because");
    await hand.click(2);
    await hand.click(3);
    await hand.focus("^Second");
    await hand.click(0);
    await hand.type("tea\r");
    await hand.key("ctrl+l");
    await hand.type(`${site.url}/third\r`);
    await hand.focus("^Third");
    await hand.key("alt+Left");
    await hand.focus("^Second");
    await hand.key("alt+Right");
    await hand.focus("^Third");
    await hand.toolbar("a", "Click the element");
    await hand.click(0);
    await hand.focus("^Recording.*holds");
    await hand.focus("^Third");
    await hand.key("ctrl+shift+w");

    const { last } = await runner.exited;
    expect(steps()).toEqual([
      expect.stringMatching(/^Hover over .*(More|menu)/),
      'Click button "Archive"',
      'Click button "Ask"',
      expect.stringMatching(/^Click button "Inside" in .*Inner/),
      'Click link "Open"',
      'Fill textbox "Search" with "tea"',
      'Press Enter on textbox "Search"',
      "Navigate to /third",
      "Go back",
      "Go forward",
      expect.stringMatching(/^Expect .*#title.*All done/),
    ]);
    expect(last).toMatchObject({ ended_by: "eof", verified: true });
    expect(await replay()).toEqual(["archived", "because", "framed", "tea"]);
  });

  test("a list box, a reload, an earlier tab and a new one are recorded, and closing the toolbar saves", async () => {
    const { site, hand, runner, steps, replay } = await recordByHand({
      "/": page(
        "Start",
        `<select size=2 aria-label=Size onchange="saw(value)"><option style="height: 36px">Large</select>`,
        `<a href=/second target=_blank>Open</a>`,
        `<button onclick="saw('first')">Here</button>`,
      ),
      "/second": page("Second", `<button onclick="saw('second')">There</button>`),
      "/third": page("Third", `<button onclick="saw('third')">Yonder</button>`),
    });
    await hand.click(0);
    await expect.poll(() => site.seen).toEqual(["Large"]);
    await hand.key("F5");
    await expect.poll(() => site.requests.filter((path) => path === "/").length).toBe(2);
    await hand.click(1);
    await hand.focus("^Second");
    await hand.click(0);
    await hand.key("ctrl+1");
    await hand.focus("^Start");
    await hand.click(2);
    await hand.key("ctrl+t");
    await sleep(1000);
    await hand.type(`${site.url}/third\r`);
    await hand.focus("^Third");
    await hand.click(0);
    await expect.poll(() => site.seen).toContain("third");
    await hand.toolbar("ctrl+w");

    expect((await runner.exited).last).toMatchObject({ ended_by: "eof", verified: true });
    expect(steps().map((words) => words.split(" ")[0])).toEqual(
      "Click Reload Click Click Switch Click Navigate Click".split(" "),
    );
    expect(await replay()).toEqual(["Large", "second", "first", "third"]);
  });

  test("uploads, a double click, a drag and an editor are recorded, and Ctrl-C keeps the last keys", async () => {
    const { site, hand, runner, steps, replay, cwd } = await recordByHand(
      {
        "/": page(
          "Start",
          `<button onclick="file.click()">Attach</button>`,
          `<button ondblclick="saw('twice')">Row</button>`,
          `<div style="user-select: none" onpointerdown="held = true">Card</div>`,
          `<div onpointerup="saw(held)">Done</div>`,
          `<div contenteditable role=textbox aria-label=Body oninput="textContent == 'Hi!' && saw(textContent)"></div>`,
          `<button onclick="const it = Object.assign(document.createElement('input'), { type: 'file' });
            it.onchange = () => saw(it.files[0].size); (window.kept = it).click()">Import</button>`,
          `<input id=file type=file style="display: none" onchange="saw(files[0].name)">`,
        ),
      },
      { "a.txt": "A" },
    );
    for (const [row, sign] of [
      [0, "a.txt"],
      [5, "1"],
    ]) {
      await hand.click(row);
      await hand.focus("^Open File");
      await hand.type(join(cwd, "a.txt"));
      await sleep(500);
      await hand.key("alt+o");
      await expect.poll(() => site.seen).toContain(sign);
      await hand.focus("^Start");
    }
    await hand.point(1);
    await hand.xdotool("click", "--repeat", 2, 1);
    await hand.point(2);
    await hand.xdotool("mousedown", 1);
    await hand.point(3);
    await hand.xdotool("mouseup", 1);
    await hand.click(4);
    await hand.type("Hix\b!");
    await expect.poll(() => site.seen).toContain("Hi!");
    runner.child.kill("SIGINT");

    expect(await runner.exited).toMatchObject({ code: 130, last: { type: "record_complete", verified: false } });
    expect(steps().map((words) => words.split(" ")[0])).toEqual(["Upload", "Upload", "Click", "Drag", "Click", "Type"]);
    expect(await replay()).toEqual(["a.txt", "1", "twice", "true", "Hi!"]);
  });
});

test.runIf(process.platform === "linux")("with no display, the error says what to do", async () => {
  const env = { DISPLAY: "", WAYLAND_DISPLAY: "" };
  const { code, last } = await runRunner(["record", "http://127.0.0.1:9/", "--by-hand"], { env });
  expect([code, last.error.detail]).toEqual([1, expect.stringMatching(/needs a display.*Record on a desktop/)]);
});

test.runIf(/headless.shell$/.test(native.findBrowser(true)))(
  "the headless shell is refused, with a remedy",
  async () => {
    const env = { DISPLAY: ":0", CHROME_PATH: native.findBrowser(true) };
    const { code, last } = await runRunner(["record", "http://127.0.0.1:9/", "--by-hand"], { env });
    expect([code, last.error.detail]).toEqual([1, expect.stringMatching(/needs a window.*Install Chrome/)]);
  },
);
