// Generated from the Rust types by `npm run types`.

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

export type Mode = "qa" | "authoring";
