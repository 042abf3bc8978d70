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
 * Other origins that an agent may visit, and that a hosted account may sign in at.
 */
allowOrigin?: Array<string>, 
/**
 * Gives each test's steps, and what the browser showed if it failed.
 */
evidence?: boolean, 
/**
 * A command, or an address to POST to, that puts the app back as it was. A new recording is then verified live.
 */
reset?: string, };

export type Mode = "qa" | "authoring";
