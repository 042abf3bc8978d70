import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { startRecording, verdict } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { serveSite } from "../support/site.ts";
import { block, briefly, command, css, testFile, upload } from "../support/steps.ts";

const picker = (attributes = "") =>
  `<input type=file ${attributes} onchange="saw([...files].map((file) => file.name + ':' + file.size))">`;
const input = css("input");

replayCase("sets a hidden input", {
  html: picker("hidden"),
  files: { "résumé 1.txt": "hello" },
  steps: [upload(input, ["résumé 1.txt"])],
  seen: ["résumé 1.txt:5"],
});

replayCase("sets several files, in a cross-site frame", {
  html: `<iframe src="OTHER/form"></iframe>`,
  pages: { "/form": picker("multiple") },
  files: { "a.txt": "a", "b.txt": "bb" },
  steps: [upload(input, ["a.txt", "b.txt"], { scope: css("iframe") })],
  seen: ["a.txt:1,b.txt:2"],
});

replayCase("names a missing file", {
  html: picker(),
  steps: [upload(input, ["absent.txt"])],
  fails: "invalid_command",
  detail: /absent\.txt/,
});

replayCase("refuses an input that takes no files", {
  html: "<input>",
  files: { "a.txt": "a" },
  steps: [upload(input, ["a.txt"], briefly)],
  fails: "element_not_actionable",
});

const chooserButton = (setUp = "") => `<button onclick="setTimeout(choose, 100)">Attach</button><script>
  function choose() {
    const input = document.createElement("input");
    input.type = "file";
    input.onchange = () => saw([...input.files].map((file) => file.webkitRelativePath || file.name).sort());
    ${setUp};
    input.click();
  }</script>`;
const album = { "album/a.txt": "a", "album/deep/b.txt": "b" };

replayCase("answers the chooser that a button opens", {
  html: chooserButton(),
  files: album,
  steps: [upload(css("button"), ["album/a.txt"]), upload(css("button"), ["album/a.txt", "album/deep/b.txt"])],
  seen: ["a.txt"],
  fails: "element_not_actionable",
  detail: /one file only/,
});

replayCase("fails on a button that opens no chooser", {
  html: "<button>Attach</button>",
  files: album,
  steps: [upload(css("button"), ["album/a.txt"], briefly)],
  fails: "element_not_actionable",
  detail: /no file chooser/,
});

replayCase("gives a folder to an input that takes one, and to no other", {
  html: chooserButton("input.webkitdirectory = true") + picker("multiple"),
  files: album,
  steps: [upload(css("button"), "album"), upload(input, "album")],
  seen: ["album/a.txt,album/deep/b.txt"],
  fails: "element_not_actionable",
  detail: /not a folder/,
});

test("looks in the working directory, then beside the test", async () => {
  const site = await serveSite({ "/": picker("multiple") });
  const cwd = tempFolder({
    "both.txt": "1",
    "suite/both.txt": "22",
    "suite/beside.txt": "333",
    "suite/example.md": testFile(site.url, [block([upload(input, ["both.txt", "beside.txt"])])]),
  });
  await runRunner(["run", "--test-file", "suite/example.md", "--headless"], { cwd });
  expect(site.seen).toEqual(["both.txt:1,beside.txt:3"]);
});

test("keeps to ST4CK_ALLOWED_FILE_ROOTS", async () => {
  const folder = tempFolder({ "open/in.txt": "1", "open-not/out.txt": "22" });
  symlinkSync(join(folder, "open-not/out.txt"), join(folder, "open/link.txt"));
  const { site, runner } = await startRecording(picker(), { env: { ST4CK_ALLOWED_FILE_ROOTS: join(folder, "open") } });

  const paths = ["open-not/out.txt", "open/../open-not/out.txt", "open/link.txt", "open-not", "open", "open/in.txt"];
  const { results } = await runner.finish(...paths.map((path) => command(upload(input, [`${folder}/${path}`]))));

  expect(results.map(verdict)).toEqual([...Array(5).fill("invalid_command"), "passed"]);
  expect(site.seen).toEqual(["in.txt:1"]);
});
