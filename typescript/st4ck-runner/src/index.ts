export { ReplayError } from "@runner-kit/internal/replay";
export type {
  ActionResult,
  BlockReport,
  Command,
  Envelope,
  Evidence,
  Failure,
  FailureClass,
  Locator,
  RunnerError,
} from "@runner-kit/native/types/replay";
export * from "./library.js";
export { type BrowserToolOptions, type BrowserTools, browserTools } from "./tools.js";
