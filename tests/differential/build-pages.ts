// Bundles the component libraries, so that the pages need nothing beyond the loopback site.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { rolldown } from "rolldown";
import { respond } from "../support/site.ts";

const { resolve } = createRequire(import.meta.url);

const file = (type, specifier) => respond(200, { "content-type": type }, readFileSync(resolve(specifier)));

/** A large page is searched by shortcuts, which must find the same. */
function enlarged(specifier) {
  const html = readFileSync(resolve(specifier), "utf8").replace("<main", `${'<wbr role="unknown">'.repeat(1000)}<main`);
  return respond(200, { "content-type": "text/html" }, html);
}

async function bundle(entry) {
  const build = await rolldown({
    input: resolve(entry),
    platform: "browser",
    transform: { define: { "process.env.NODE_ENV": '"production"' } },
    // Keeps MUI's "use client" notices quiet. A real fault still throws.
    logLevel: "silent",
  });
  const { output } = await build.generate({ codeSplitting: false });
  await build.close();
  return respond(200, { "content-type": "text/javascript" }, output[0].code);
}

/** The pages and their assets, as `serveSite` takes them. */
export async function buildPages() {
  return {
    "/bootstrap": file("text/html", "./pages/bootstrap.html"),
    "/bootstrap.css": file("text/css", "bootstrap/dist/css/bootstrap.min.css"),
    "/bootstrap.js": await bundle("./pages/bootstrap.js"),
    "/mui": file("text/html", "./pages/mui.html"),
    "/mui.js": await bundle("./pages/mui.jsx"),
    "/shoelace": file("text/html", "./pages/shoelace.html"),
    "/shoelace.css": file("text/css", "@shoelace-style/shoelace/dist/themes/light.css"),
    "/shoelace.js": await bundle("./pages/shoelace.js"),
    "/names": file("text/html", "./pages/names.html"),
    "/large": enlarged("./pages/names.html"),
    "/plain": file("text/html", "./pages/plain.html"),
  };
}
