const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
] as const;

/** A length of time, in its largest unit. */
export function span(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size * 2) ?? ["s", 1000];
  return `${Math.max(0, Math.round(ms / size))} ${unit}`;
}

export const spanSince = (time: string): string => span(Date.now() - Date.parse(time));

/** Rounds down, so that only a clean record reads 100%. */
export function uptime(share: number | null): string {
  if (share === null) return "–";
  return share === 1 ? "100%" : `${(Math.floor(share * 10_000 + 1e-9) / 100).toFixed(2)}%`;
}

export const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

const MOMENT = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });
export const moment = (time: string | number): string => MOMENT.format(new Date(time));
