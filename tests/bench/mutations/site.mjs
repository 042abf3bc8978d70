// Serves frozen pages, each with a witness that tells which element got a click or an input.
import { once } from "node:events";
import { createServer } from "node:http";
import { TRUTH } from "./page/controls.mjs";

/** Runs in the page before it has loaded, and leaves neither itself nor the mark of truth in the document. */
function witness({ mark, address, reportTo }) {
  const trueElements = [...document.querySelectorAll(`[${mark}]`)];
  for (const element of trueElements) element.removeAttribute(mark);
  document.currentScript.remove();
  history.replaceState(null, "", address);

  function report(event) {
    const reached =
      event.target.closest("a, button, input, textarea") ?? event.target.closest("label")?.control ?? event.target;
    const isTrue = trueElements.some((it) => it.contains(reached) || it.contains(event.target));
    const what = isTrue ? "" : reached.outerHTML.slice(0, 300);
    // Synchronous, so that it arrives before the step ends.
    const request = new XMLHttpRequest();
    request.open("GET", `${reportTo}&elsewhere=${encodeURIComponent(what.toWellFormed())}`, false);
    request.send();
    if (reached.matches("a, button, [type=submit]")) event.preventDefault();
  }
  for (const type of ["click", "input"]) addEventListener(type, report, true);
}

export async function serveSite() {
  const visits = new Map();
  let visitCount = 0;
  const server = createServer((request, response) => {
    const { searchParams } = new URL(request.url, origin);
    const visit = visits.get(searchParams.get("visit"));
    if (!visit) return response.writeHead(404).end();
    if (!searchParams.has("elsewhere")) {
      visit.wasServed = true;
      return response.writeHead(200, pageHeaders).end(visit.render());
    }
    const elsewhere = searchParams.get("elsewhere");
    if (elsewhere) visit.reachedElsewhere.push(elsewhere);
    else visit.reachedTarget = true;
    response.writeHead(204, { "access-control-allow-origin": "*", "cache-control": "no-store" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const origin = `http://127.0.0.1:${server.address().port}`;
  // Reports go to another site's name, so that a recording does not take them for the app's own requests.
  const witnessOrigin = origin.replace("127.0.0.1", "localhost");
  const pageHeaders = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `default-src 'unsafe-inline' 'unsafe-eval' ${witnessOrigin}; form-action 'none'`,
  };

  return {
    origin,
    /** Serves `html` at the path that the app had it at, so that its links lead where they did. */
    add(html, address) {
      const id = String(visitCount++);
      const settings = { mark: TRUTH, address, reportTo: `${witnessOrigin}/witness?visit=${id}` };
      const script = `<script>(${witness})(${JSON.stringify(settings).replaceAll("<", "\\u003c")})</script>`;
      const visit = {
        url: `${origin}${new URL(address, origin).pathname}?visit=${id}`,
        render: () => `<!doctype html>${html}${script}`,
        reachedTarget: false,
        reachedElsewhere: [],
      };
      visits.set(id, visit);
      return visit;
    },
    clear: () => visits.clear(),
    close: () => server.close().closeAllConnections(),
  };
}
