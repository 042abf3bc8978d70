// Generated from the Rust types by `npm run types`.

export type ActionResult = { primitive: string, status: Status, started_at: Timestamp, completed_at: Timestamp, error?: Failure, evidence: Evidence, };

export type BlockMode = "scripted" | "agentic";

export type BlockReport = { block: number, block_type: BlockType, block_mode: BlockMode, status: Status, started_at: Timestamp, finished_at: Timestamp, actions: Array<ActionResult>, error?: Failure, console_capture: Array<ConsoleLine>, network_failures: Array<FailedRequest>, };

export type BlockType = "frontend" | "backend";

export type By = "testid" | "role" | "label" | "placeholder" | "text" | "css";

export type ConsoleLine = { 
/**
 * The console method, or `pageerror` for an uncaught exception.
 */
type: string, text: string, };

export type Dialog = { type: string, message: string, accepted: boolean, };

export type EndedBy = "continue" | "eof";

export type Envelope = { "type": "agentic_pause" } & Pause | { "type": "agentic_aborted", reason: string, block_index: number, } | { "type": "record_complete", path: string, name: string, action_count: number, failed_count: number, ended_by: EndedBy, secrets: Array<string>, } | { "type": "replay_complete", status: Status, name: string, test_case_id: string | null, execution_id: string | null, duration_ms: number, healed: number, blocks: Array<BlockReport>, } | { "type": "stop_browser", project_id: string, stopped: boolean, } | { "type": "runner_error", error: RunnerError, };

export type Evidence = { result?: JsonValue, dialogs?: Array<Dialog>, opened_page?: string, page_url?: string, snapshot?: string, };

export type FailedRequest = { method: string, url: string, status?: number, error: string, };

export type Failure = { class: FailureClass, detail: string, };

/**
 * Why a step failed. The names are part of the protocol.
 */
export type FailureClass = "element_not_found" | "element_ambiguous" | "element_not_actionable" | "timeout" | "check_failed" | "pause_aborted" | "interrupted" | "primitive_not_implemented" | "invalid_command" | "evaluate_failed" | "navigation_failed" | "browser_error" | "mcp_error";

export type Invocation = { "command": "record" } & RecordOptions | { "command": "run" } & RunOptions;

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Locator = { by: By, value: string, options?: LocatorOptions, index?: number, };

/**
 * A misspelt option is refused: without it, the locator might match another element.
 */
export type LocatorOptions = { name?: string, exact?: boolean, checked?: boolean, disabled?: boolean, expanded?: boolean, level?: number, pressed?: boolean, selected?: boolean, };

export type Output = { "kind": "line", json: string, } | { "kind": "progress", tone: Tone, text: string, } | { "kind": "wants_input" };

export type Pause = { test_case_id: string | null, execution_id: string | null, block_index: number, session_name: string, brief: string, expected_outcome: string | null, page_url: string, profile: null, requested_url?: string, redirected?: boolean, page_errors?: Array<string>, };

export type RecordOptions = { url: string, instruction: string, out?: string, name?: string, inlineSecrets?: boolean, headless?: boolean, timeoutMs?: number, storageState?: string, };

export type RunOptions = { testFile: string, baseUrl?: string, headless?: boolean, timeoutMs?: number, storageState?: string, };

/**
 * Why work could not start.
 */
export type RunnerError = { "class": "usage_error", "detail": string } | { "class": "output_exists", "detail": string } | { "class": "invalid_test_file", "detail": string } | { "class": "missing_secret", "detail": string } | { "class": "browser_error", "detail": string } | { "class": "navigation_failed", "detail": string };

export type Status = "passed" | "failed" | "skipped";

/**
 * ISO 8601 in UTC, with milliseconds.
 */
export type Timestamp = string;

export type Tone = "heading" | "running" | "passed" | "failed" | "problem";
