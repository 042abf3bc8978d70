import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import studio from "../studio/vite.config.mjs";

const source = (name) => join(import.meta.dirname, "src", name);

/** The dashboard as one HTML file, which loads nothing and lets only its own script run. */
export async function dashboardPage() {
  const { output } = await build({
    root: import.meta.dirname,
    configFile: false,
    logLevel: "warn",
    // The same page whatever NODE_ENV says.
    define: { "process.env.NODE_ENV": '"production"' },
    oxc: { jsx: { development: false } },
    build: {
      write: false,
      cssTarget: studio.build.cssTarget,
      modulePreload: false,
      reportCompressedSize: false,
      rolldownOptions: { input: [source("main.tsx"), source("style.css")], output: { comments: { legal: true } } },
    },
  });
  const style = output.find(({ fileName }) => fileName.endsWith(".css")).source;
  // Either of these would change where the HTML parser ends the script.
  const script = output.find(({ name }) => name === "main").code.replace(/<(?=\/script|!--)/gi, "\\x3c");
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'`,
    "style-src 'unsafe-inline'",
    "img-src data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="content-security-policy" content="${policy.join("; ")}">
<link rel="icon" href="data:image/svg+xml;base64,${readFileSync(source("icon.svg"), "base64")}">
<style>${style}</style>
</head>
<body>
<noscript>The dashboard needs JavaScript.</noscript>
<div id="root"></div>
<script type="module">${script}</script>
</body>
</html>
`;
}
