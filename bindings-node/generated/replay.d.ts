// Generated from the Rust types by `npm run types`.

export type ActionResult = { primitive: string, status: Status, started_at: Timestamp, completed_at: Timestamp, error?: Failure, evidence: Evidence, };

export type BlockMode = "scripted" | "agentic";

export type BlockReport = { block: number, block_type: BlockType, block_mode: BlockMode, status: Status, started_at: Timestamp, finished_at: Timestamp, actions: Array<ActionResult>, error?: Failure, console_capture: Array<ConsoleLine>, network_failures: Array<FailedRequest>, };

export type BlockType = "frontend" | "backend";

/**
 * In the order that healing tries them.
 */
export type By = "testid" | "role" | "label" | "placeholder" | "text" | "css";

/**
 * In JSON, a runner's result with its region.
 */
export type Case = { name: string, 
/**
 * A region, or an agent.
 */
region?: string, 
/**
 * The test file, in a suite of them.
 */
file?: string, status: Verdict, durationMs: number, errorMessage?: string, 
/**
 * The `file:line` at which it threw.
 */
location?: string, details?: unknown, evidence?: FailureEvidence, };

export type CheckOptions = { path: string, 
/**
 * The file's text. With it, secrets come from the environment alone.
 */
source?: string, url?: string, 
/**
 * Set for a stranger's run, which connects through it.
 */
proxy?: string, 
/**
 * Whether `url` is not to be trusted with secrets, proxy or not.
 */
isUntrusted?: boolean, timeLeftMs?: number, headless?: boolean, timeoutMs?: number, storageState?: string, 
/**
 * Default: true.
 */
heal?: boolean, viewport?: string, userAgent?: string, locale?: string, timezone?: string, colorScheme?: string, geolocation?: string, 
/**
 * Origins that an agent may visit, beside the one that it starts on.
 */
allowOrigin?: Array<string>, 
/**
 * Gives each test's steps, and what the browser showed if it failed.
 */
evidence?: boolean, };

export type ConsoleLine = { 
/**
 * The console method, or `pageerror` for an uncaught exception.
 */
type: string, text: string, };

export type Dialog = { type: string, message: string, accepted: boolean, };

export type EndedBy = "continue" | "eof";

export type Envelope = { "type": "agentic_pause" } & Pause | { "type": "agentic_aborted", reason: string, block_index: number, } | { "type": "record_complete", path: string, name: string, action_count: number, failed_count: number, ended_by: EndedBy, secrets: Array<string>, } | { "type": "self_heal_event", block_index: number, action_index: number, primitive: string, from: Locator, to: Locator, } | { "type": "check_request", assertion: string, request_id: string, page_url: string, snapshot: string, } | { "type": "see_request", question: string, request_id: string, page_url: string, snapshot: string, } | { "type": "extract_request", schema: JsonValue, hint?: string, request_id: string, page_url: string, snapshot: string, } | { "type": "replay_complete" } & Replayed | { "type": "suite_complete", passed: number, failed: number, healed: number, } | { "type": "stop_browser", project_id: string, stopped: boolean, } | { "type": "runner_error", error: RunnerError, };

export type Evidence = { result?: JsonValue, dialogs?: Array<Dialog>, opened_page?: string, healed?: Heal, page_url?: string, snapshot?: string, };

export type FailedRequest = { method: string, url: string, status?: number, error: string, };

export type Failure = { class: FailureClass, detail: string, };

/**
 * Why a step failed. The names are part of the protocol.
 */
export type FailureClass = "element_not_found" | "element_ambiguous" | "element_not_actionable" | "timeout" | "check_failed" | "check_protocol_error" | "see_protocol_error" | "extract_protocol_error" | "extract_validation_failed" | "pause_aborted" | "interrupted" | "primitive_not_implemented" | "invalid_command" | "evaluate_failed" | "navigation_failed" | "browser_error" | "mcp_error";

/**
 * What the browser showed when a check failed.
 */
export type FailureEvidence = { 
/**
 * A JPEG, in base64.
 */
screenshot?: string, consoleErrors: Array<string>, failedRequests: Array<string>, };

export type Heal = { from: Locator, to: Locator, };

export type HostedOptions = { testCaseId: string, baseUrl: string, token?: string, environment?: string, branch?: string, gitSha?: string, mode?: Mode, 
/**
 * The execution to go on with.
 */
continue?: string, fromBlock?: number, rehydrate?: boolean, headless?: boolean, timeoutMs?: number, storageState?: string, 
/**
 * Default: true.
 */
heal?: boolean, viewport?: string, userAgent?: string, locale?: string, timezone?: string, colorScheme?: string, geolocation?: string, 
/**
 * Origins that an agent may visit, beside the one that it starts on.
 */
allowOrigin?: Array<string>, 
/**
 * Gives each test's steps, and what the browser showed if it failed.
 */
evidence?: boolean, };

export type Invocation = { "command": "record" } & RecordOptions | { "command": "run" } & RunOptions | { "command": "run_hosted" } & HostedOptions | { "command": "check" } & CheckOptions;

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Locator = { by: By, value: string, options?: LocatorOptions, index?: number, };

/**
 * A misspelt option is refused: without it, the locator might match another element.
 */
export type LocatorOptions = { name?: string, exact?: boolean, checked?: boolean, disabled?: boolean, expanded?: boolean, level?: number, pressed?: boolean, selected?: boolean, };

export type Mode = "qa" | "authoring";

export type Output = { "kind": "line", json: string, } | { "kind": "progress", tone: Tone, text: string, } | { "kind": "case", case: Case, } | { "kind": "wants_input" };

export type Pause = { test_case_id: string | null, execution_id: string | null, block_index: number, session_name: string, brief: string, expected_outcome: string | null, page_url: string, profile: Profile | null, requested_url?: string, redirected?: boolean, page_errors?: Array<string>, };

/**
 * A test account.
 */
export type Profile = { id: string, email: string, role: string | null, };

export type RecordOptions = { url: string, instruction: string, out?: string, name?: string, inlineSecrets?: boolean, headless?: boolean, timeoutMs?: number, storageState?: string, 
/**
 * Default: true.
 */
heal?: boolean, viewport?: string, userAgent?: string, locale?: string, timezone?: string, colorScheme?: string, geolocation?: string, 
/**
 * Origins that an agent may visit, beside the one that it starts on.
 */
allowOrigin?: Array<string>, 
/**
 * Gives each test's steps, and what the browser showed if it failed.
 */
evidence?: boolean, };

export type Replayed = { status: Status, name: string, test_case_id: string | null, execution_id: string | null, duration_ms: number, healed: number, blocks: Array<BlockReport>, };

export type RunOptions = { 
/**
 * Files and folders.
 */
testFiles: Array<string>, baseUrl?: string, workers?: number, 
/**
 * Writes the heals of a passing test back to its file.
 */
update?: boolean, headless?: boolean, timeoutMs?: number, storageState?: string, 
/**
 * Default: true.
 */
heal?: boolean, viewport?: string, userAgent?: string, locale?: string, timezone?: string, colorScheme?: string, geolocation?: string, 
/**
 * Origins that an agent may visit, beside the one that it starts on.
 */
allowOrigin?: Array<string>, 
/**
 * Gives each test's steps, and what the browser showed if it failed.
 */
evidence?: boolean, };

/**
 * Why work could not start.
 */
export type RunnerError = { "class": "usage_error", "detail": string } | { "class": "output_exists", "detail": string } | { "class": "invalid_test_file", "detail": string } | { "class": "missing_secret", "detail": string } | { "class": "browser_error", "detail": string } | { "class": "navigation_failed", "detail": string } | { "class": "mcp_error", "detail": string };

export type Status = "passed" | "failed" | "skipped";

/**
 * The `details` of a recorded check.
 */
export type Timeline = { steps: Array<TimelineStep>, healed: number, };

export type TimelineHeal = { from: string, to: string, };

export type TimelineStep = { title: string, passed: boolean, startMs: number, durationMs: number, error?: string, heal?: TimelineHeal, };

/**
 * ISO 8601 in UTC, with milliseconds.
 */
export type Timestamp = string;

export type Tone = "heading" | "running" | "passed" | "failed" | "warning" | "problem";

export type Verdict = "pass" | "fail" | "error";
