// Generated from the Rust types by `npm run types`.

export type BlockEvidence = { 
/**
 * From 0.
 */
block: number, error?: string, 
/**
 * A JPEG, in base64.
 */
screenshot?: string, element?: ElementMark, pageUrl?: string, pageText?: string, consoleErrors: Array<string>, failedRequests: Array<string>, };

/**
 * One run of one runner.
 */
export type Call = { 
/**
 * Tells it from the other calls of this process.
 */
id: number, name: string, 
/**
 * The position in its batch.
 */
index: number, input: string, region?: string, runId?: string, timeout: Timeout, 
/**
 * When set, every page must connect through this proxy.
 */
proxy?: string, 
/**
 * Whether a recorded test keeps a picture and the requests of each step.
 */
trace?: boolean, 
/**
 * The process that runs it, where there is a pool of them.
 */
worker?: number, };

export type Config = { url?: PageUrl, region?: string, timeout?: Timeout, runners?: Array<string | { name: string; input?: object }>, };

export type Discovery = { patterns: Array<string>, files: Array<RunnerFile>, warnings: Array<Problem>, errors: Array<Problem>, };

/**
 * Where an element is in a picture, in percent of the picture's size.
 */
export type ElementMark = { left: number, top: number, width: number, height: number, };

export type ElementPicture = { 
/**
 * A JPEG, in base64.
 */
screenshot?: string, element?: ElementMark, };

export type Example = { url: string, runners: Array<string>, };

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

export type Flags = { names: Array<string>, url?: PageUrl, region?: string, timeout?: Timeout, workers?: number, 
/**
 * The names of the recorded tests. Unless `workers` is given, neighbours among them run side by side.
 */
recorded?: Array<string>, retries: number, trace?: boolean, };

export type FoundRunner = { name: string, exportName: string, line: number, description?: string, 
/**
 * The first of these exports that is a schema is the runner's.
 */
schemaExports: Array<string>, 
/**
 * Of a recorded test: whether it gives a page a secret or a file.
 */
isPrivate?: boolean, 
/**
 * Of a function: whether its file names a secret's variable.
 */
readsSecret?: boolean, };

export type FunctionOptions = { 
/**
 * Each function's name, or null for what is no function. What is no list comes as text, to be refused.
 */
runners: Array<string | null> | string, region?: string, runId?: string, timeout?: Timeout, };

export type HttpOptions = { region?: string, timeout?: Timeout, maxTimeout?: Timeout, maxConcurrency?: number, token?: string, 
/**
 * Makes its holder trusted, and unlike `token` keeps nobody out.
 */
localToken?: string, trustLocal?: boolean, allowTargets: Array<string>, };

/**
 * A request, without its body.
 */
export type Incoming = { method: string, url: string, 
/**
 * Names are in lower case.
 */
headers: Array<[string, string]>, 
/**
 * The socket's remote address, where the framework tells it.
 */
peer?: string, };

/**
 * What a server can run, and how to ask for it.
 */
export type Info = { runners: Array<string>, count: number, region?: string, usage?: Usage, };

export type InfoOptions = { region?: string, usageExample?: UsageExample, };

/**
 * One thing that is wrong with a value.
 */
export type Issue = { path: Array<PathStep>, message: string, code: string, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Listing = { names: Array<string>, privateNames: Array<string>, secretReaders: Array<string>, };

/**
 * How a runner ended, before any judgement of it.
 */
export type Outcome = { "returned": Returned } | { "notAnObject": string } | { "threw": string };

export type Outgoing = { status: number, headers: Array<[string, string]>, body: string, };

/**
 * An absolute http or https address, kept as it was written.
 */
export type PageUrl = string;

export type PathStep = string | number;

export type Problem = { file: string, line?: number, message: string, };

export type Progress = { "event": "planned", total: number, } | { "event": "started", index: number, subject: Subject, } | { "event": "finished", index: number, result: RunnerResult, };

export type Recording = { name: string, instruction: string | null, source: string, hasInlineSecrets: boolean, };

/**
 * One result per runner, in the order asked for.
 */
export type Report = { region?: string, runId?: string, results: Array<RunnerResult>, };

/**
 * A `worker` is given where there is a pool of them.
 */
export type Request = { "ask": "listing" } | { "ask": "inputSchemas", worker: number | null, } | { "ask": "validate", name: string, index: number, input: string, worker: number | null, } | { "ask": "prepare", worker: number, } | { "ask": "run", call: Call, } | { "ask": "evidence", id: number, };

export type Returned = { name?: string, status: JsonValue, errorMessage?: string, 
/**
 * JSON text.
 */
details?: string, 
/**
 * Why the details have no JSON form.
 */
unserialisable?: string, 
/**
 * Left out of the result unless it is `FailureEvidence`.
 */
evidence?: unknown, 
/**
 * The text of the page in the evidence's picture.
 */
shownText?: string, 
/**
 * The `file:line` at which it threw.
 */
location?: string, secrets?: SeenSecrets, };

/**
 * Why nothing ran.
 */
export type RunnerError = { "code": "RUNNER_NOT_FOUND", "data": { missingRunners: Array<string>, availableRunners: Array<string>, } } | { "code": "INPUT_VALIDATION_FAILED", "data": { runnerName: string, issues: Array<Issue>, } } | { "code": "EXECUTION_FAILED", "data": { details: string, } } | { "code": "INVALID_CONFIG", "data": string };

export type RunnerFile = { path: string, runners: Array<FoundRunner>, 
/**
 * Source text that, appended to the file, exports the schemas that only types name.
 */
appendix: string, recording?: Recording, };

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

export type Search = { root: string, patterns?: Array<string>, requireDirective: boolean, 
/**
 * Finds only these functions, directive or not, and only where their file may give them a schema.
 */
names?: Array<string>, };

/**
 * What only the runner's own process knows.
 */
export type SeenSecrets = { 
/**
 * The values of its secret variables, which a runner's file may have set.
 */
variables: Array<string>, 
/**
 * Typed into password fields, or given to a browser context.
 */
passwords: Array<string>, 
/**
 * These may hold credentials.
 */
addresses: Array<string>, };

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
 * Milliseconds.
 */
export type Timeout = number;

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

export type Usage = { method: string, endpoint: string, example: Example, };

export type UsageExample = { method?: string, endpoint?: string, exampleUrl?: string, };

export type Verdict = "pass" | "fail" | "error";
