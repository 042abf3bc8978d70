// What a parent process reads from the runner and writes to it.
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
