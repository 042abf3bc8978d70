// Drawings stretch to their box, and their labels are HTML, so text keeps its size on a phone.
import type { MonitorView } from "@runner-kit/native/types/orchestrator";
import { counted } from "../../studio/app/basics";

const RECENT_RUNS = 40;

/** One path for each outcome, which keeps a long list light. */
export function RecentBars({ recent }: { recent: MonitorView["recent"] }) {
  const slots = [...Array<string>(Math.max(0, RECENT_RUNS - recent.length)).fill("unused"), ...recent];
  const kinds = [...new Set(slots)].map((kind) => ({
    kind,
    places: slots.flatMap((slot, at) => (slot === kind ? [at] : [])),
  }));
  const tally = kinds
    .filter(({ kind }) => kind !== "unused")
    .map(({ kind, places }) => (kind === "gap" ? counted(places.length, "gap") : `${places.length} ${kind}`));
  return (
    <svg className="recent" viewBox={`0 0 ${slots.length} 10`} preserveAspectRatio="none" role="img">
      <title>{`Latest runs: ${tally.join(", ") || "none"}`}</title>
      {kinds.map(({ kind, places }) => {
        // Height tells a bad run from a good one where colour does not.
        const top = kind === "down" || kind === "error" ? 0 : kind === "gap" ? 7 : 2.5;
        return <path key={kind} className={kind} d={places.map((at) => `M${at} ${top}h.7V10h-.7z`).join("")} />;
      })}
    </svg>
  );
}

export interface Line {
  name: string;
  className: string;
  /** One for each bucket. The line breaks where there is none. */
  values: (number | undefined)[];
}

/** A round number that is no less than any value. */
export function ceilingOf(lines: Line[]): number {
  const peak = Math.max(2, ...lines.map(({ values }) => Math.max(...values.map((value) => value ?? 0))));
  const unit = 2 * 10 ** Math.floor(Math.log10(peak / 2));
  return Math.ceil(peak / unit) * unit;
}

export function Lines({ label, lines, top }: { label: string; lines: Line[]; top: number }) {
  function pathsOf(values: Line["values"]) {
    let [line, points] = ["", ""];
    for (const [at, value] of values.entries()) {
      if (value === undefined) continue;
      const point = `${at + 0.5} ${(100 * (1 - value / top)).toFixed(1)}`;
      const isStart = values[at - 1] === undefined;
      if (isStart && values[at + 1] === undefined) points += `M${point}h0`;
      else line += `${isStart ? "M" : "L"}${point}`;
    }
    return (
      <>
        <path d={line} />
        <path d={points} className="points" />
      </>
    );
  }
  return (
    <svg
      className="lines"
      viewBox={`0 0 ${lines[0]?.values.length ?? 1} 100`}
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
    >
      {lines.map(({ name, className, values }) => (
        <g key={name} className={className}>
          <title>{name}</title>
          {pathsOf(values)}
        </g>
      ))}
    </svg>
  );
}
