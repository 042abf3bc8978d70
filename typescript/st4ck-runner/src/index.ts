export { ReplayError } from "@runner-kit/bridge/replay";
export type {
  ActionResult,
  BlockReport,
  Envelope,
  Evidence,
  Failure,
  FailureClass,
  Locator,
  RunnerError,
} from "@runner-kit/native/types/replay";
export * from "./library.js";
export { type BrowserToolOptions, type BrowserTools, browserTools } from "./tools.js";
