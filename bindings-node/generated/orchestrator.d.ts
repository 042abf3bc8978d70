// Generated from the Rust types by `npm run types`.

/**
 * The body of a webhook.
 */
export type Alert = { 
/**
 * The same in each try, and in each channel.
 */
id: string, type: AlertType, monitor: string, regions: Array<string>, message: string, at: Timestamp, 
/**
 * A page of the dashboard.
 */
url?: string, };

/**
 * Has one of `webhook`, `slack` and `email`.
 */
export type AlertConfig = { webhook?: Setting, 
/**
 * Signs a webhook, as Standard Webhooks describes.
 */
secret?: Setting, 
/**
 * The address of an incoming webhook.
 */
slack?: Setting, email?: Recipients, 
/**
 * Default: `RUNNERS_SMTP_URL`.
 */
smtp?: Setting, 
/**
 * Default: the first of `email`.
 */
from?: string, };

export type AlertType = "down" | "recovered" | "degraded" | "error";

export type BlockEvidence = { 
/**
 * From 0.
 */
block: number, error?: string, 
/**
 * A JPEG, in base64.
 */
screenshot?: string, element?: ElementMark, pageUrl?: string, pageText?: string, consoleErrors: Array<string>, failedRequests: Array<string>, };

export type Bucket = { at: Timestamp, up: number, down: number, error: number, 
/**
 * The ticks of the schedule so far. Those beyond the runs are a gap.
 */
expected: number, regions: { [key in string]: Latency }, 
/**
 * The mean milliseconds of each step, by its title.
 */
steps: Record<string, number>, };

/**
 * Where an element is in a picture, in percent of the picture's size.
 */
export type ElementMark = { left: number, top: number, width: number, height: number, };

export type ElementPicture = { 
/**
 * A JPEG, in base64.
 */
screenshot?: string, element?: ElementMark, };

/**
 * What the browser showed when a check failed, healed or was traced.
 */
export type FailureEvidence = { 
/**
 * In a test of several blocks. The page of the first that failed is not repeated here.
 */
blocks?: Array<BlockEvidence>, 
/**
 * For each step that healed or was traced.
 */
steps?: Array<TracedStep>, 
/**
 * A JPEG, in base64.
 */
screenshot?: string, element?: ElementMark, pageUrl?: string, pageText?: string, consoleErrors: Array<string>, failedRequests: Array<string>, };

/**
 * A row for each runner, with a result for each region. With no regions, a row has one result.
 */
export type Grid = { runId: string, regions: Array<string>, rows: Array<[Subject, Array<RunnerResult>]>, };

export type IncidentList = { 
/**
 * Newest first.
 */
incidents: Array<IncidentView>, 
/**
 * The `before` of the next page.
 */
next?: string, };

export type IncidentView = { id: string, type: "down" | "degraded" | "error", regions: Array<string>, message: string, openedAt: Timestamp, closedAt?: Timestamp, 
/**
 * The run that opened it, while that is kept.
 */
runId?: string, };

export type JobResult = { jobId: string, region?: string, state: JobState, results: Array<RunnerResult>, error?: string, startedAt?: Timestamp, completedAt?: Timestamp, durationMs?: number, 
/**
 * How many times the job was started.
 */
attempts?: number, };

export type JobState = "queued" | "running" | "completed" | "failed" | "timed_out";

export type Latency = { medianMs: number, p95Ms: number, };

export type ListedRun = { monitor?: string, runId: string, state: JobState, totalJobs: number, completedJobs: number, 
/**
 * Failed and timed out.
 */
failedJobs: number, createdAt: Timestamp, updatedAt: Timestamp, summary?: Tally, 
/**
 * The first few of its runners.
 */
checks?: Array<string>, };

export type MonitorConfig = { name: string, runner: string, 
/**
 * Given to the runner as `input.url`.
 */
url?: string, input?: Record<string, unknown>, 
/**
 * Such as `"5m"`, and at least `"1s"`. Give this or `cron`.
 */
every?: string, cron?: string, 
/**
 * Of `cron`. Default: UTC.
 */
timezone?: string, 
/**
 * Default: it runs on the orchestrator's own machine.
 */
regions?: Array<string>, 
/**
 * Further tries after a failure. Default: 1.
 */
retries?: number, 
/**
 * In how many regions a failure must stand. Default: most of those that answered.
 */
quorum?: number, 
/**
 * A pass that takes longer than this, such as `"20s"`, is `degraded`.
 */
degradedAfter?: string, 
/**
 * Milliseconds for each try. Default: 30000.
 */
timeout?: number, };

export type MonitorHistory = { uptime: number | null, bucketMs: number, 
/**
 * Oldest first.
 */
buckets: Array<Bucket>, };

export type MonitorList = { monitors: Array<MonitorView>, alerts: Outbox, };

export type MonitorResult = { at: Timestamp, region: string, state: Outcome, runner: string, url?: string, durationMs: number, attempts: number, message?: string, 
/**
 * Absent once the run and its evidence have gone.
 */
runId?: string, };

export type MonitorState = "up" | "degraded" | "down" | "error" | "pending";

export type MonitorView = { name: string, runner: string, url?: string, schedule: string, state: MonitorState, since?: Timestamp, 
/**
 * Why it is not up.
 */
message?: string, 
/**
 * From 0 to 1, over the last 24 hours.
 */
uptime: number | null, 
/**
 * Oldest first.
 */
recent: Array<Tick>, regions: Array<RegionView>, lastRunAt?: Timestamp, lastRunId?: string, nextRunAt?: Timestamp, mutedUntil?: Timestamp, };

export type OrchestratorNotice = { "busy": boolean } | { "warning": string };

export type OrchestratorOptions = { runners?: Record<string, string>, runnerToken?: string, maxConcurrentJobs?: number, maxJobsPerRegion?: number, retentionDays?: number, evidenceDays?: number, monitors?: Array<MonitorConfig>, alerts?: Array<AlertConfig>, 
/**
 * Where people reach this server.
 */
publicUrl?: string, 
/**
 * These two are for monitors that give none.
 */
url?: string, timeout?: number, 
/**
 * `PLAYWRIGHT_RUNNERS` at the start.
 */
regionsVariable?: string, 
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

export type Outbox = { channels: number, 
/**
 * Alerts that are not delivered yet, counted for each channel.
 */
waiting: number, lastError?: string, };

export type Outcome = "up" | "degraded" | "down" | "error";

/**
 * An absolute http or https address, kept as it was written.
 */
export type PageUrl = string;

export type Recipients = string | Array<string>;

export type RegionView = { region: string, 
/**
 * Of the latest run, as is `durationMs`.
 */
state: Outcome, durationMs: number, 
/**
 * Of the passes of the last 24 hours.
 */
medianMs?: number, p95Ms?: number, };

export type Remote = { remote: PageUrl, token?: string, concurrency?: number, };

export type RemoteProgress = { runId: string, endedJobs: number, totalJobs: number, };

export type ResultList = { 
/**
 * Newest first.
 */
results: Array<MonitorResult>, 
/**
 * The `before` of the next page.
 */
next?: string, };

export type RunList = { 
/**
 * Newest first.
 */
runs: Array<ListedRun>, 
/**
 * The `before` of the next page.
 */
next?: string, };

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
 * Text, or the variable that holds it when the server starts.
 */
export type Setting = string | { env: string, };

/**
 * What was asked for, whatever its result calls itself. Cases with one subject share a row.
 */
export type Subject = { runner: string, 
/**
 * The address that was checked, masked.
 */
url?: string, 
/**
 * Tells inputs apart. An input may hold secrets, so neither it nor this is shown.
 */
inputDigest?: string, };

/**
 * Counts results, not jobs.
 */
export type Tally = { total: number, passed: number, failed: number, errored: number, };

/**
 * A run's outcome, or ticks that had no run.
 */
export type Tick = "up" | "degraded" | "down" | "error" | "gap";

/**
 * ISO 8601 in UTC, with milliseconds.
 */
export type Timestamp = string;

export type TracedRequest = { method: string, 
/**
 * Without its query.
 */
url: string, status?: number, 
/**
 * Why it has no whole answer.
 */
error?: string, startMs: number, durationMs: number, };

export type TracedStep = { 
/**
 * Its position in `details.steps`.
 */
step: number, 
/**
 * The element that a heal took, before the step used it.
 */
healed?: ElementPicture, 
/**
 * The page after the step, as a JPEG in base64.
 */
screenshot?: string, requests: Array<TracedRequest>, };

export type Trial = { channel: string, error?: string, };

export type Verdict = "pass" | "fail" | "error";
