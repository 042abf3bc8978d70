import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { recorded, startRecording, verdict } from "../support/recording.ts";
import { command, css, fill, step } from "../support/steps.ts";

const looksLike = (image) => step("expect", { locator: css("canvas"), image });
const chart = ({ shift = 0, bar = 60, total = 38 } = {}) => `<canvas id=c></canvas><script>
  const pen = c.getContext("2d");
  pen.translate(${shift}, ${shift});
  pen.fillRect(20, 20, 30, ${bar});
  pen.arc(150, 70, 40, 0, 5);
  pen.stroke();
  pen.font = "14px sans-serif";
  pen.fillText("Total ${total}", 210, 40);
  </script>`;

test("a picture allows for anti-aliasing, and shows any other difference", async () => {
  const { site, file, replay } = await recorded(chart(), [looksLike("chart")]);
  const [picture, difference] = ["chart.png", "chart.diff.png"].map((name) => join(dirname(file), name));
  const saved = readFileSync(picture);
  for (const change of [{ bar: 63 }, { total: 36 }, { total: 88 }]) {
    site.pages["/"] = chart(change);
    const { error } = (await replay()).last.blocks[0];
    expect(error).toEqual({
      class: "check_failed",
      detail: expect.stringMatching(/pixels differ. See .*chart.diff.png/),
    });
    expect(readFileSync(difference).toString("latin1", 1, 4)).toBe("PNG");
  }
  for (const shift of [0.3, 0.5, 1]) {
    site.pages["/"] = chart({ shift });
    expect((await replay()).last.blocks[0].error).toBeFalsy();
  }
  expect([existsSync(difference), readFileSync(picture).equals(saved)]).toEqual([false, true]);

  rmSync(picture);
  expect((await replay()).last.blocks[0].error.detail).toContain("--update");
  expect([(await replay("--update")).code, existsSync(picture)]).toEqual([0, true]);
});

test("a large picture that has changed all over is judged in time", async () => {
  const wall = (colour) => `<canvas width=1200 height=700 style="background:${colour}"></canvas>`;
  const { replay } = await recorded(wall("#eee"), [looksLike("wall")], wall("#ddd"));
  expect((await replay()).last.blocks[0].error.detail).toMatch(/840000 of its 1200×700 pixels differ. See/);
});

test("a picture stays in the test's folder", async () => {
  const [{ runner, cwd }, outside] = [await startRecording(chart()), tempFolder()];
  mkdirSync(join(cwd, "shots"));
  symlinkSync(outside, join(cwd, "shots/link"));
  for (const name of ["../a.png", join(outside, "a.png"), "shots/link/a.png", ".git/a.png", "a.diff.png", ""])
    expect(verdict(await runner.ask(command(looksLike(name)))), name).toBe("invalid_command");
  expect(readdirSync(outside)).toEqual([]);
});

test("no picture is saved of a page that shows a secret", async () => {
  const html = `${chart()}<input type=password oninput="shown.textContent = value"><p id=shown></p>`;
  const { runner, cwd } = await startRecording(html);
  await runner.ask(command(fill(css("input"), "correct-horse")));
  expect((await runner.ask(command(looksLike("a.png")))).error.detail).toContain("shows a secret");
  expect(existsSync(join(cwd, "a.png"))).toBe(false);
});
