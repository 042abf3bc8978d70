// Generated from the Rust types by `npm run types`.

/**
 * What the browser showed when a check failed.
 */
export type FailureEvidence = { 
/**
 * A JPEG, in base64.
 */
screenshot?: string, consoleErrors: Array<string>, failedRequests: Array<string>, };

/**
 * A row for each runner, with a result for each region. With no regions, a row has one result.
 */
export type Grid = { runId: string, regions: Array<string>, rows: Array<[string, Array<RunnerResult>]>, };

export type JobResult = { jobId: string, region?: string, state: JobState, results: Array<RunnerResult>, error?: string, startedAt?: Timestamp, completedAt?: Timestamp, durationMs?: number, 
/**
 * How many times the job was started.
 */
attempts?: number, };

export type JobState = "queued" | "running" | "completed" | "failed" | "timed_out";

export type OrchestratorNotice = { "busy": boolean } | { "warning": string };

export type OrchestratorOptions = { runners?: Record<string, string>, runnerToken?: string, maxConcurrentJobs?: number, maxJobsPerRegion?: number, retentionDays?: number, 
/**
 * A file, `:memory:` or a Postgres URL.
 */
store: string, 
/**
 * Whether the store's folder is ours, and so keeps itself out of git.
 */
ownsFolder: boolean, 
/**
 * Serves `/health` and `/metrics` too.
 */
hasProbes?: boolean, token?: string, 
/**
 * Makes its holder trusted, and unlike `token` keeps nobody out.
 */
localToken?: string, trustLocal?: boolean, allowTargets: Array<string>, };

/**
 * An absolute http or https address, kept as it was written.
 */
export type PageUrl = string;

export type Remote = { remote: PageUrl, token?: string, concurrency?: number, };

export type RemoteProgress = { runId: string, endedJobs: number, totalJobs: number, };

export type RunStatus = { runId: string, state: JobState, totalJobs: number, completedJobs: number, 
/**
 * Failed and timed out.
 */
failedJobs: number, createdAt: Timestamp, updatedAt: Timestamp, };

export type RunSummary = { runId: string, state: JobState, jobs: Array<JobResult>, summary: Tally, createdAt: Timestamp, completedAt?: Timestamp, durationMs?: number, };

export type RunnerResult = { 
/**
 * The label that the runner chose, else its name.
 */
name: string, status: Verdict, details?: unknown, errorMessage?: string, 
/**
 * The `file:line` at which the runner threw.
 */
location?: string, durationMs: number, 
/**
 * How many times it ran, where retries were allowed.
 */
attempts?: number, evidence?: FailureEvidence, };

/**
 * Counts results, not jobs.
 */
export type Tally = { total: number, passed: number, failed: number, errored: number, };

/**
 * ISO 8601 in UTC, with milliseconds.
 */
export type Timestamp = string;

export type Verdict = "pass" | "fail" | "error";
