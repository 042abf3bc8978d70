import type { MonitorState } from "@runner-kit/native/types/orchestrator";
import { type ReactNode, useId } from "react";
import { Problem } from "../../studio/app/basics";
import { capitalized } from "./format";
import type { Live } from "./live";
import { amend, useQuery } from "./router";

export const Title = ({ children }: { children: string }) => <title>{`${children} · Runner Kit`}</title>;

export const State = ({ state, children }: { state: MonitorState; children?: string }) => (
  <span className={`badge state ${state}`}>{children ?? capitalized(state)}</span>
);

export function Loaded<T>({ from, children }: { from: Live<T>; children(data: T): ReactNode }) {
  if (from.data !== undefined) return children(from.data);
  if (from.error) return <Problem error={from.error} />;
  return (
    <p className="empty loading muted" role="status">
      Loading…
    </p>
  );
}

/** On a phone, each row wraps and the headings are left to screen readers. */
export const Table = ({ name, columns, children }: { name: string; columns: string[]; children: ReactNode }) => (
  <div className="card rows">
    <table aria-label={name} className={name.toLowerCase()}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column}>{column}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  </div>
);

interface SelectProps {
  label: string;
  value: string;
  options: [value: string, label: string][];
  onValue(value: string): void;
}

export function Select({ label, value, options, onValue }: SelectProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onValue(event.target.value)}>
        {options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}

/** Turns the pages of a list whose cursor is the query's `parameter`. */
export function Pager({ of, parameter, next }: { of: string; parameter: string; next?: string | number }) {
  const isNewest = !useQuery()[parameter];
  if (isNewest && !next) return null;
  return (
    <div className="row">
      <button type="button" disabled={isNewest} onClick={() => amend({ [parameter]: undefined })}>
        Newest {of}
      </button>
      <button type="button" disabled={!next} onClick={() => amend({ [parameter]: String(next) })}>
        Older {of}
      </button>
    </div>
  );
}
