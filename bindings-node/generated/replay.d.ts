// Generated from the Rust types by `npm run types`.

export type ActionOptions = { timeout_ms?: number, };

export type ActionResult = { primitive: string, status: Status, started_at: Timestamp, completed_at: Timestamp, error?: Failure, evidence: Evidence, };

export type Area = { x: number, y: number, width: number, height: number, };

export type Axes = { x?: number, y?: number, };

export type BlockEvidence = { 
/**
 * From 0.
 */
block: number, error?: string, 
/**
 * A JPEG, in base64.
 */
screenshot?: string, element?: ElementMark, pageUrl?: string, pageText?: string, consoleErrors: Array<string>, failedRequests: Array<string>, };

export type BlockMode = "scripted" | "agentic";

export type BlockReport = { block: number, block_type: BlockType, block_mode: BlockMode, status: Status, started_at: Timestamp, finished_at: Timestamp, actions: Array<ActionResult>, error?: Failure, console_capture: Array<ConsoleLine>, network_failures: Array<FailedRequest>, };

export type BlockType = "frontend" | "backend";

export type Button = "left" | "right" | "middle";

export type By = "testid" | "role" | "label" | "placeholder" | "text" | "css";

/**
 * In JSON, a runner's result with its region.
 */
export type Case = { name: string, subject?: Subject, 
/**
 * A region, or an agent.
 */
region?: string, 
/**
 * The test file, in a suite of them.
 */
file?: string, status: Verdict, durationMs: number, attempts?: number, errorMessage?: string, 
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
strangersProxy?: string, 
/**
 * Whether `url` is not to be trusted with secrets, proxy or not.
 */
isUntrusted?: boolean, timeLeftMs?: number, 
/**
 * Leaves Chrome running for the next check.
 */
keepsBrowser?: boolean, headless?: boolean, timeoutMs?: number, storageState?: string, 
/**
 * Default: true.
 */
heal?: boolean, viewport?: string, userAgent?: string, locale?: string, timezone?: string, colorScheme?: string, geolocation?: string, 
/**
 * What `testid` locators read. Default: `data-testid`.
 */
testIdAttribute?: string, 
/**
 * Other origins that an agent may visit, and that a hosted account may sign in at.
 */
allowOrigin?: Array<string>, 
/**
 * Gives each test's steps, and what the browser showed if it failed.
 */
evidence?: boolean, 
/**
 * Adds a picture and the requests of each step to the evidence.
 */
trace?: boolean, 
/**
 * A command, or an address to POST to, that puts the app back as it was. A new recording is then verified live.
 */
reset?: string, 
/**
 * Each as `Name: value`. They go to the test's origin only.
 */
header?: Array<string>, 
/**
 * As `user:password`. They answer the challenges of the test's origin only.
 */
httpCredentials?: string, 
/**
 * All of the browser's traffic goes through this.
 */
proxy?: string, ignoreHttpsErrors?: boolean, };

/**
 * A key, or keys that go down in order and come up in reverse: `Enter`, `Control+a`.
 */
export type Chord = string;

export type Command = { op: "continue" } | { op: "abort", reason?: string }
  | { op: "click" } & ElementArguments & { locator: Locator } & { button?: Button, 
/**
 * 2 for a double click.
 */
click_count?: number, modifiers?: Array<Modifier>, 
/**
 * Pixels from the element's top left corner.
 */
position?: Point, } & SharedArguments
  | { op: "fill" } & ElementArguments & { locator: Locator } & { value: string, } & SharedArguments
  | { op: "type" } & ElementArguments & { text: string, } & SharedArguments
  | { op: "press" } & ElementArguments & { key: Chord, } & SharedArguments
  | { op: "select" } & ElementArguments & { locator: Locator } & { value: string | { value: string } | { label: string } | { index: number } | Array<string | object>, } & SharedArguments
  | { op: "check_box" } & ElementArguments & { locator: Locator } & { checked: boolean, } & SharedArguments
  | { op: "hover" } & ElementArguments & { locator: Locator } & { 
/**
 * Pixels from the element's top left corner.
 */
position?: Point, } & SharedArguments
  | { op: "drag" } & ElementArguments & { locator: Locator } & { to: Locator, 
/**
 * Where to search for `to`, if not in `scope`.
 */
to_scope?: Scope, 
/**
 * Pixels from the element's top left corner.
 */
position?: Point, 
/**
 * Pixels from the top left corner of `to`.
 */
to_position?: Point, } & SharedArguments
  | { op: "upload" } & ElementArguments & { locator: Locator } & { files: Array<string>, } & SharedArguments
  | { op: "wait_until" } & ElementArguments & { kind: WaitKind, url?: UrlPattern, js?: string, interval_ms?: number, } & SharedArguments
  | { op: "expect" } & ElementArguments & { 
/**
 * Whole words within the element's shown text.
 */
text?: TextPattern, 
/**
 * All that a field holds.
 */
value?: TextPattern, 
/**
 * How many shown elements match.
 */
count?: number, checked?: boolean, enabled?: boolean, attribute?: ExpectedAttribute, 
/**
 * A file name, such as chart.png. The element's picture is saved now, and compared in each replay.
 */
image?: string, title?: TextPattern, download?: ExpectedDownload, } & SharedArguments
  | { op: "evaluate" } & { js: string, } & SharedArguments
  | { op: "navigate" } & { url?: string, history?: HistoryMove, 
/**
 * The HTTP status to expect, where that is 400 or more.
 */
status?: number, } & SharedArguments
  | { op: "tab" } & { index?: number, url?: UrlPattern, close?: boolean, } & SharedArguments
  | { op: "scroll" } & ElementArguments & { until?: Locator, 
/**
 * Negative for up or left. With `until`, it gives the direction.
 */
by?: Pixels, } & SharedArguments
  | { op: "mock" } & { url: UrlPattern, method?: string, status?: number, body?: unknown, content_type?: string, abort?: boolean, } & SharedArguments
  | { op: "store" } & ElementArguments & { name: string, js?: string, } & SharedArguments
  | { op: "request" } & { url: string, method?: string, headers?: { [key in string]: string }, 
/**
 * JSON is sent as JSON.
 */
body?: unknown, status?: number, 
/**
 * Keeps the reply as {{var.NAME}}.
 */
store?: string, 
/**
 * The part of a JSON reply to keep, such as items.0.id.
 */
pick?: string, } & SharedArguments
  | { op: "use" } & { file: string, } & SharedArguments
  | { op: "branch" } & { condition: object, then?: Array<SavedAction>, else?: Array<SavedAction>, } & SharedArguments
  | { op: "check" } & { assertion: string, record?: boolean, } & SharedArguments
  | { op: "see" } & { question: string, record?: boolean, } & SharedArguments
  | { op: "extract" } & { schema: object, hint?: string, record?: boolean, } & SharedArguments
  | { op: "snapshot" } & ElementArguments & SharedArguments
  | { op: "url" } & SharedArguments
  | { op: "page_errors" } & { 
/**
 * Whether to empty the list. Default: true.
 */
clear?: boolean, } & SharedArguments
  | { op: "screenshot" } & ElementArguments & { path: string, full_page?: boolean, type?: ImageType, quality?: number, clip?: Area, } & SharedArguments;

export type ConsoleLine = { 
/**
 * The console method, or `pageerror` for an uncaught exception.
 */
type: string, text: string, };

export type Dialog = { type: string, message: string, accepted: boolean, };

/**
 * How to answer a `confirm` or a `prompt`.
 */
export type DialogAnswer = { accept: boolean, text?: string, };

/**
 * The arguments that name an element.
 */
export type ElementArguments = { locator?: Locator, 
/**
 * Confines the search to an element or a frame.
 */
scope?: Scope, };

/**
 * Where an element is in a picture, in percent of the picture's size.
 */
export type ElementMark = { left: number, top: number, width: number, height: number, };

export type ElementPicture = { 
/**
 * A JPEG, in base64.
 */
screenshot?: string, element?: ElementMark, };

export type EndedBy = "continue" | "eof";

export type Envelope = { "type": "agentic_pause" } & Pause | { "type": "agentic_aborted", reason: string, block_index: number, } | { "type": "record_complete" } & Saved | { "type": "self_heal_event", block_index: number, action_index: number, primitive: string, from: Locator, to: Locator, 
/**
 * The recorded element, in words.
 */
was: string, 
/**
 * The one that was taken for it.
 */
now: string, 
/**
 * The evidence that decided.
 */
reason: string, } | { "type": "replay_complete" } & Replayed | { "type": "suite_complete", passed: number, failed: number, healed: number, 
/**
 * Only with `--retries`: how many passed after they had failed.
 */
flaky?: number, } | { "type": "stop_browser", project_id: string, stopped: boolean, } | { "type": "runner_error", error: RunnerError, } | Question;

export type Evidence = { result?: JsonValue, dialogs?: Array<Dialog>, opened_page?: string, healed?: Heal, 
/**
 * The steps, in words, that a model took in its place.
 */
repaired?: Array<string>, page_url?: string, snapshot?: string, };

export type ExpectedAttribute = { name: string, value?: TextPattern, };

export type ExpectedDownload = { name?: TextPattern, contains?: string, };

export type FailedRequest = { method: string, url: string, status?: number, error: string, };

export type Failure = { class: FailureClass, detail: string, };

/**
 * Why a step failed. The names are part of the protocol.
 */
export type FailureClass = "element_not_found" | "element_ambiguous" | "element_not_actionable" | "timeout" | "check_failed" | "effect_failed" | "check_protocol_error" | "see_protocol_error" | "extract_protocol_error" | "extract_validation_failed" | "pause_aborted" | "interrupted" | "primitive_not_implemented" | "invalid_command" | "evaluate_failed" | "navigation_failed" | "browser_error" | "mcp_error";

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

export type Heal = { from: Locator, to: Locator, 
/**
 * The recorded element, in words.
 */
was: string, 
/**
 * The one that was taken for it.
 */
now: string, 
/**
 * The evidence that decided.
 */
reason: string, };

export type HistoryMove = "back" | "forward" | "reload";

export type ImageType = "png" | "jpeg";

export type Invocation = { "command": "record" } & RecordOptions | { "command": "run" } & RunOptions | { "command": "check" } & CheckOptions;

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Locator = { by: By, value: string, options?: LocatorOptions, index?: number, };

export type LocatorOptions = { name?: string, exact?: boolean, checked?: boolean, disabled?: boolean, expanded?: boolean, level?: number, pressed?: boolean, selected?: boolean, };

export type Modifier = "Alt" | "Control" | "Meta" | "Shift" | "ControlOrMeta";

export type Output = { "kind": "line", json: string, } | { "kind": "progress", tone: Tone, text: string, } | { "kind": "case", case: Case, } | { "kind": "wants_input" };

export type Pause = { test_case_id: string | null, execution_id: string | null, block_index: number, session_name: string, brief: string, expected_outcome: string | null, page_url: string, profile: Profile | null, requested_url?: string, redirected?: boolean, page_errors?: Array<string>, };

export type Pixels = number | Axes;

export type Point = { x: number, y: number, };

/**
 * A test account.
 */
export type Profile = { id: string, email: string, role: string | null, };

export type Question = { "type": "check_request", assertion: string, request_id: string, page_url: string, snapshot: string, } | { "type": "see_request", question: string, request_id: string, page_url: string, snapshot: string, } | { "type": "extract_request", schema: JsonValue, hint?: string, request_id: string, page_url: string, snapshot: string, };

export type RecordOptions = { url: string, instruction: string, 
/**
 * Whether a person drives the window, in place of a parent.
 */
byHand?: boolean, out?: string, name?: string, inlineSecrets?: boolean, 
/**
 * A test that signs in. It runs first, and the recording starts with its cookies and storage.
 */
session?: string, headless?: boolean, timeoutMs?: number, storageState?: string, 
/**
 * Default: true.
 */
heal?: boolean, viewport?: string, userAgent?: string, locale?: string, timezone?: string, colorScheme?: string, geolocation?: string, 
/**
 * What `testid` locators read. Default: `data-testid`.
 */
testIdAttribute?: string, 
/**
 * Other origins that an agent may visit, and that a hosted account may sign in at.
 */
allowOrigin?: Array<string>, 
/**
 * Gives each test's steps, and what the browser showed if it failed.
 */
evidence?: boolean, 
/**
 * Adds a picture and the requests of each step to the evidence.
 */
trace?: boolean, 
/**
 * A command, or an address to POST to, that puts the app back as it was. A new recording is then verified live.
 */
reset?: string, 
/**
 * Each as `Name: value`. They go to the test's origin only.
 */
header?: Array<string>, 
/**
 * As `user:password`. They answer the challenges of the test's origin only.
 */
httpCredentials?: string, 
/**
 * All of the browser's traffic goes through this.
 */
proxy?: string, ignoreHttpsErrors?: boolean, };

export type Replayed = { status: Status, name: string, test_case_id: string | null, execution_id: string | null, duration_ms: number, healed: number, 
/**
 * Only with `--retries`.
 */
attempts?: number, blocks: Array<BlockReport>, };

export type RunOptions = { 
/**
 * Files and folders.
 */
testFiles: Array<string>, baseUrl?: string, workers?: number, 
/**
 * Such as `2/3`: only the second of three shares of the tests.
 */
shard?: string, 
/**
 * How often a test that fails is run again.
 */
retries?: number, 
/**
 * Goes on until interrupted, and runs each test again when its file changes.
 */
watch?: boolean, 
/**
 * Writes the heals and the new evidence of a passing test back to its file.
 */
update?: boolean, headless?: boolean, timeoutMs?: number, storageState?: string, 
/**
 * Default: true.
 */
heal?: boolean, viewport?: string, userAgent?: string, locale?: string, timezone?: string, colorScheme?: string, geolocation?: string, 
/**
 * What `testid` locators read. Default: `data-testid`.
 */
testIdAttribute?: string, 
/**
 * Other origins that an agent may visit, and that a hosted account may sign in at.
 */
allowOrigin?: Array<string>, 
/**
 * Gives each test's steps, and what the browser showed if it failed.
 */
evidence?: boolean, 
/**
 * Adds a picture and the requests of each step to the evidence.
 */
trace?: boolean, 
/**
 * A command, or an address to POST to, that puts the app back as it was. A new recording is then verified live.
 */
reset?: string, 
/**
 * Each as `Name: value`. They go to the test's origin only.
 */
header?: Array<string>, 
/**
 * As `user:password`. They answer the challenges of the test's origin only.
 */
httpCredentials?: string, 
/**
 * All of the browser's traffic goes through this.
 */
proxy?: string, ignoreHttpsErrors?: boolean, };

/**
 * Why work could not start.
 */
export type RunnerError = { "class": "usage_error", "detail": string } | { "class": "output_exists", "detail": string } | { "class": "invalid_test_file", "detail": string } | { "class": "missing_secret", "detail": string } | { "class": "browser_error", "detail": string } | { "class": "navigation_failed", "detail": string } | { "class": "mcp_error", "detail": string };

/**
 * A recording that has been written.
 */
export type Saved = { path: string, name: string, action_count: number, failed_count: number, ended_by: EndedBy, secrets: Array<string>, 
/**
 * Why it proves nothing, if it was kept only as a draft.
 */
draft?: string, 
/**
 * Whether it passed one replay in a fresh browser. That is tried for a model's recording, and with `reset`.
 */
verified?: boolean, verification?: Verification, verification_error?: string, };

/**
 * With its placeholders still in it.
 */
export type SavedAction = { primitive: string, args: object, opts?: ActionOptions, description?: string, 
/**
 * Where this action's secrets may go, if not to the origin of `base_url`.
 */
secret_origin?: string, 
/**
 * The `id` of its record under `## Evidence`.
 */
evidence?: number, };

/**
 * Where to search, from outer to inner.
 */
export type Scope = string | Locator | Array<string | Locator>;

/**
 * The arguments that every step takes.
 */
export type SharedArguments = { timeout_ms?: number, 
/**
 * Answers a confirm or a prompt that the step opens.
 */
dialog?: DialogAnswer, 
/**
 * `false` lets the step send other requests than it did when it was recorded.
 */
effects?: boolean, };

export type Status = "passed" | "failed" | "skipped";

export type StepNotRun = { title: string, block?: number, };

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
 * What a text is expected to be.
 */
export type TextPattern = string | { equals: string } | { regex: string };

/**
 * The `details` of a recorded check.
 */
export type Timeline = { 
/**
 * Those that ran.
 */
steps: Array<TimelineStep>, healed: number, notRun?: Array<StepNotRun>, 
/**
 * The address at which it began.
 */
url?: string, };

export type TimelineHeal = { from: string, to: string, reason?: string, };

export type TimelineStep = { title: string, 
/**
 * From 0, in a test of several blocks.
 */
block?: number, passed: boolean, startMs: number, durationMs: number, error?: string, heal?: TimelineHeal, };

/**
 * ISO 8601 in UTC, with milliseconds.
 */
export type Timestamp = string;

export type Tone = "heading" | "running" | "passed" | "failed" | "warning" | "problem";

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

/**
 * What an address is expected to look like.
 */
export type UrlPattern = string | { contains: string } | { equals: string } | { regex: string };

export type Verdict = "pass" | "fail" | "error";

/**
 * What a recording was replayed against.
 */
export type Verification = "recorded_traffic" | "live" | "none";

export type WaitKind = "visible" | "hidden" | "attached" | "detached" | "url" | "networkidle" | "custom";
