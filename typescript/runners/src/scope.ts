// What belongs to one run of one runner, and ends with it.
import { AsyncLocalStorage } from "node:async_hooks";
import type { OpenCall } from "@runner-kit/internal/open-call";
import type { Returned, SeenSecrets } from "@runner-kit/native/types/runner";
import type { RunnerContext } from "./types.js";

export type PageEvidence = Pick<Returned, "evidence" | "shownText">;

export class Scope {
  readonly resources = new Set<{ close(): Promise<void> }>();
  hasEnded = false;
  /** Gives what the latest browser context shows. */
  readEvidence?: () => Promise<PageEvidence>;
  /** What its browser contexts were given. */
  secrets?: SeenSecrets;
  /** Evidence that is being taken, for which the pages must stay open. */
  pendingEvidence?: Promise<PageEvidence>;

  /** With `proxy`, the run is a stranger's and every page must connect through it. */
  constructor(
    readonly call?: OpenCall,
    readonly proxy?: string,
    /** On the clock of `performance.now()`. */
    readonly deadline?: number,
    /** Whether a recorded test keeps a picture and the requests of each step. */
    readonly trace?: boolean,
  ) {}

  seenSecrets(): SeenSecrets {
    this.secrets ??= { variables: [], passwords: [], addresses: [] };
    return this.secrets;
  }

  /** Reads the evidence once, however the run ends. */
  async takeEvidence(): Promise<PageEvidence & Pick<Returned, "secrets">> {
    this.pendingEvidence ??= this.readEvidence?.();
    return { ...(await this.pendingEvidence), secrets: this.secrets };
  }

  async end(): Promise<void> {
    this.hasEnded = true;
    if (this.pendingEvidence) await this.pendingEvidence;
    await Promise.allSettled([...this.resources].map((resource) => resource.close()));
  }
}

// Registered symbols, since the command line and a runner's own imports hold separate copies of this module.
const STORAGE = Symbol.for("runners.scopes");
const SCOPE = Symbol.for("runners.scope");

const shared = globalThis as { [STORAGE]?: AsyncLocalStorage<Scope> };

/** From now on, each run's scope follows its code. Before Node 24, that slows every promise of the process. */
export function followScopes(): AsyncLocalStorage<Scope> {
  shared[STORAGE] ??= new AsyncLocalStorage();
  return shared[STORAGE];
}

export function within<T>(scope: Scope, work: () => T): T {
  return followScopes().run(scope, work);
}

/** Only a stranger's restriction, a browser or a worker process asks for the scope of the code that is running. */
export function withinIfAsked<T>(scope: Scope, work: () => T): T {
  return scope.proxy || shared[STORAGE] ? within(scope, work) : work();
}

export function currentScope(): Scope | undefined {
  return shared[STORAGE]?.getStore();
}

type Scoped = { [SCOPE]?: Scope } | undefined;

/** The scope rides on the context, and on `log`, which survives spreading and destructuring of it. */
export function contextIn(scope: Scope, log: RunnerContext["log"]): RunnerContext {
  return Object.defineProperty({ log: Object.assign(log, { [SCOPE]: scope }) }, SCOPE, { value: scope });
}

export function scopeOf(ctx: RunnerContext): Scope | undefined {
  return (ctx.log as Scoped)?.[SCOPE] ?? (ctx as Scoped)?.[SCOPE] ?? currentScope();
}
