// Counts the outcomes, and keeps what is needed to look into a failing case.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GROUPS } from "../apps/support/catalog.mjs";
import { errorOf } from "../apps/support/runner-process.mjs";
import { PLANS } from "./page/workbench.mjs";
import { commandOf } from "./trial.mjs";

const OUTCOMES = ["right", "refused", "wrong element", "false pass", "not judged"];
const LEAST_HARMLESS_SHARE = 0.99;
const PRINTED_FAILURES = 40;

const count = (rows, outcome) => rows.filter((it) => it.outcome === outcome).length;
const harmlessOf = (rows) => rows.filter((it) => it.isHarmless);
const harmlessShare = (rows) => count(harmlessOf(rows), "right") / harmlessOf(rows).length;

function detailsOf({ number, subject, changes, outcome, reachedElsewhere, result }) {
  const { app, pageName, control } = subject;
  return {
    case: number,
    outcome,
    group: app.group,
    page: pageName,
    target: `${control.tag} "${control.caption}"${control.key && ` in row "${control.key.slice(0, 60)}"`}`,
    changes,
    command: commandOf(subject),
    reachedElsewhere,
    error: result && errorOf(result)?.detail,
    heal: result?.blocks[0]?.actions[0]?.evidence?.healed,
  };
}

function printTable(title, selections) {
  const tally = (rows) => ({ cases: rows.length, ...Object.fromEntries(OUTCOMES.map((it) => [it, count(rows, it)])) });
  console.log(`\n${title}`);
  console.table(
    Object.fromEntries(selections.filter(([, rows]) => rows.length).map(([name, rows]) => [name, tally(rows)])),
  );
}

const splitBy = (rows, field, values) => values.map((value) => [value, rows.filter((it) => it[field] === value)]);

function printTables(rows) {
  for (const [group, own] of splitBy(rows, "group", GROUPS).filter(([, own]) => own.length)) {
    printTable(`${group} apps`, [
      ...splitBy(own, "kind", [...new Set(PLANS.map((it) => it.kind))]),
      ["ALL HARMLESS", harmlessOf(own)],
      ["ALL BREAKING", own.filter((it) => !it.isHarmless)],
      ["locator matches another element", own.filter((it) => it.matchesAnother)],
    ]);
  }
  for (const field of ["app", "locator"]) {
    printTable(`By ${field}`, splitBy(rows, field, [...new Set(rows.map((it) => it[field]))].sort()));
  }
}

function summary(rows) {
  const share = harmlessOf(rows).length
    ? `${(harmlessShare(rows) * 100).toFixed(1)}% of the harmless pass`
    : "none harmless";
  const counts = OUTCOMES.slice(2).map((outcome) => `${count(rows, outcome)} ${outcome}`);
  return [`${rows.length} cases`, share, ...counts].join(", ");
}

export function startReport(folder) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const [rows, failures] = [[], []];

  function keep(judged, details) {
    const write = (ending, text) => writeFileSync(join(folder, `${judged.number}.${ending}`), text);
    write("before.html", `<!doctype html><meta charset=utf-8>${judged.subject.html}`);
    write("after.html", `<!doctype html><meta charset=utf-8>${judged.html}`);
    write("md", judged.markdown);
    write("json", JSON.stringify({ ...details, result: judged.result }, null, 2));
  }

  return {
    add(judged, { isKept }) {
      const { kind, isHarmless, matchesAnother, outcome, subject } = judged;
      const { name: app, group } = subject.app;
      rows.push({ kind, isHarmless, matchesAnother, outcome, app, group, locator: subject.style });
      if (outcome !== "right") failures.push(detailsOf(judged));
      if (outcome !== "right" || isKept) keep(judged, detailsOf(judged));
    },

    /** Gives whether the engine met the bar. */
    finish() {
      failures.sort((a, b) => OUTCOMES.indexOf(b.outcome) - OUTCOMES.indexOf(a.outcome));
      writeFileSync(join(folder, "failures.jsonl"), failures.map((it) => `${JSON.stringify(it)}\n`).join(""));
      for (const it of failures.slice(0, PRINTED_FAILURES)) {
        const why = (it.reachedElsewhere[0] ?? it.error ?? "").replace(/\s+/g, " ").slice(0, 160);
        console.log(`--case ${it.case}: ${it.outcome}; ${it.page}, ${it.target}; ${it.changes.join(" + ")}; ${why}`);
      }
      printTables(rows);
      console.log(`${failures.length} failing cases, with their pages and recordings, are in ${folder}`);
      for (const [group, own] of splitBy(rows, "group", GROUPS))
        if (own.length) console.log(`${group}: ${summary(own)}`);
      console.log(`all: ${summary(rows)}`);
      const onlyRefusals = failures.every((it) => it.outcome === "refused");
      return rows.length > 0 && onlyRefusals && !(harmlessShare(rows) < LEAST_HARMLESS_SHARE);
    },
  };
}
