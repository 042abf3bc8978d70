import type { Reporter } from "@runner-kit/internal/reporters";
import type { Flags } from "@runner-kit/native/types/runner";

export type RunFlags = Omit<Flags, "names" | "recorded"> & {
  config?: string;
  json?: boolean;
  exit: boolean;
  remote?: string;
  reporter?: Reporter[];
};
