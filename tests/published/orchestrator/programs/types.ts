import type { Job, JobResult, JobState, RunMode, RunRequest, RunStatus, RunSummary } from "runners/orchestrator";

const now = new Date();
export const states: JobState[] = ["queued", "running", "completed", "failed", "timed_out"];
export const modes: RunMode[] = ["local", "remote"];
export const job: Job = { jobId: "j", runId: "r", runners: [{ name: "alive" }] };

export const status: RunStatus = {
  runId: "r",
  state: "queued",
  totalJobs: 2,
  completedJobs: 0,
  failedJobs: 0,
  createdAt: now,
  updatedAt: now,
};

const waiting: JobResult = { jobId: "j", state: "queued", results: [] };
const ended: JobResult = {
  jobId: "k",
  region: "oslo",
  state: "completed",
  results: [{ name: "alive", status: "pass", durationMs: 4 }],
  startedAt: now,
  completedAt: now,
  durationMs: 5,
};

export const partial: RunSummary = {
  runId: "r",
  state: "running",
  jobs: [waiting, ended],
  summary: { total: 1, passed: 1, failed: 0, errored: 0 },
  createdAt: now,
};
export const endedAt: number | undefined = partial.completedAt?.getTime();

// @ts-expect-error: a request needs its mode
export const modeless: RunRequest = { runners: [] };
// @ts-expect-error: not a state
export const unknown: RunStatus["state"] = "cancelled";
