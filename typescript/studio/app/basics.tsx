// What the orchestrator's dashboard uses too, so it imports nothing of Studio's.
import { type ComponentProps, type ReactNode, useId } from "react";

export const when = (time: string): string =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const elapsed = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const Empty = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="empty">
    <h2>{title}</h2>
    <p className="muted">{children}</p>
  </div>
);

export const Problem = ({ error }: { error?: string }) =>
  error ? (
    <p className="problem" role="alert">
      {error}
    </p>
  ) : null;

export const Stats = ({ values }: { values: Record<string, string | number> }) => (
  <dl className="stats">
    {Object.entries(values).map(([name, value]) => (
      <div className="card" key={name}>
        <dt className="muted">{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
);

type FieldProps = Omit<ComponentProps<"input"> & ComponentProps<"textarea">, "ref"> & {
  label: string;
  error?: string;
  onValue(value: string): void;
};

/** A text area when it has `rows`. */
export function Field({ label, error, onValue, ...props }: FieldProps) {
  const id = useId();
  const Control = props.rows ? "textarea" : "input";
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <Control
        id={id}
        aria-invalid={Boolean(error)}
        aria-describedby={error && `${id}-error`}
        onChange={(event) => onValue(event.target.value)}
        {...props}
      />
      {error && <small id={`${id}-error`}>{error}</small>}
    </div>
  );
}
