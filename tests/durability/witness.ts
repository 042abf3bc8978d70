// A loopback server that plays both a region and the site that local runners visit, and records every job's start.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export class Witness {
  /** Each is `{ job, serial, state }`, where the state is `open`, `answered` or `dropped` by the caller. */
  visits = [];
  mostOpen = 0;
  url = "";
  #delayOf = (_visit) => undefined;
  #answers = new Map();
  #server = createServer((request, response) => this.#receive(request, response).catch(() => response.destroy()));

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  in(state) {
    return this.visits.filter((visit) => visit.state === state);
  }

  startsOf(job) {
    return this.visits.filter((visit) => visit.job === job);
  }

  /** Answers open and later visits after `delayOf(visit)` milliseconds, and holds those it gives no number for. */
  answer(delayOf = (_visit) => 0) {
    this.#delayOf = delayOf;
    for (const visit of this.in("open")) this.#schedule(visit);
  }

  #schedule(visit) {
    const delay = this.#delayOf(visit);
    if (delay !== undefined) setTimeout(this.#answers.get(visit), delay);
  }

  async #receive(request, response) {
    const asRegion = request.url.endsWith("/execute");
    const url = asRegion ? (await json(request)).url : request.url;
    const visit = { job: Number(url.split("/").at(-1)), serial: this.visits.length, state: "open" };
    this.visits.push(visit);
    this.mostOpen = Math.max(this.mostOpen, this.in("open").length);
    response.on("close", () => {
      if (visit.state === "open") visit.state = "dropped";
    });
    this.#answers.set(visit, () => {
      if (visit.state !== "open") return;
      visit.state = "answered";
      const result = { name: "visit", status: "pass", details: { serial: visit.serial } };
      response.end(JSON.stringify(asRegion ? { runId: "any", results: [result] } : result));
    });
    this.#schedule(visit);
  }
}
