import type { RunnerError as Failure } from "@runner-kit/native/types/runner";
import { ExecutionError, InputValidationError, RunnerConfigError, RunnerNotFoundError } from "./errors.js";

export function rebuild({ code, data }: Failure): Error {
  switch (code) {
    case "RUNNER_NOT_FOUND":
      return new RunnerNotFoundError(data.missingRunners, data.availableRunners);
    case "INPUT_VALIDATION_FAILED":
      return new InputValidationError(data.runnerName, data.issues);
    case "EXECUTION_FAILED":
      return new ExecutionError(data.details);
    case "INVALID_CONFIG":
      return new RunnerConfigError(data);
  }
}
