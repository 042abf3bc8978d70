// The part of Nitro that the modules use. It is written out here because it has to fit both major versions.

export interface Nitro {
  /** Nitro 3.0.0 has none. */
  meta?: { majorVersion: number };
  options: {
    rootDir: string;
    entry: string;
    baseURL: string;
    preset: string;
    dev: boolean;
    node: boolean;
    static: boolean;
    virtual: Record<string, string>;
    plugins: string[];
    handlers: { route: string; handler: string }[];
    devHandlers: { route: string; middleware: boolean; handler: unknown }[];
    [configKey: string]: unknown;
  };
  logger: { info(message: string): void; warn(message: string): void };
  hooks: {
    hook(name: "rollup:before", listener: (nitro: Nitro, config: { plugins: Plugin[] }) => void): void;
    hook(name: "close", listener: () => void): void;
    callHook(name: "rollup:reload"): unknown;
  };
}

/** A plugin for Rollup or Rolldown. */
export interface Plugin {
  name: string;
  onLog?(level: string, log: { code?: string; message: string }): boolean;
  buildStart?(): Promise<void>;
  resolveId?: First<(this: Bundler, id: string, importer?: string) => Promise<Resolved | null>>;
  load?: First<(this: Bundler, id: string) => Promise<string | null>>;
  renderChunk?: {
    order: "post";
    handler(code: string, chunk: { fileName: string }): { code: string; map: null } | null;
  };
  generateBundle?(this: Bundler): Promise<void>;
}

type First<Handler> = { order: "pre"; handler: Handler };
type Resolved = { id: string; external?: boolean };

interface Bundler {
  resolve(id: string, importer: string | undefined, options: { skipSelf: true }): Promise<Resolved | null>;
  addWatchFile(path: string): void;
  emitFile(file: { type: "asset"; fileName: string; source: Uint8Array }): void;
}

export interface NitroModule {
  name: string;
  setup(nitro: object): void;
}

export function defineModule(name: string, setup: (nitro: Nitro) => void): NitroModule {
  return { name, setup: (nitro) => setup(nitro as Nitro) };
}

/** Puts a plugin ahead of Nitro's own, which would otherwise leave our files out of the bundle. */
export function addPlugin(nitro: Nitro, plugin: Plugin): void {
  nitro.hooks.hook("rollup:before", (_nitro, config) => void config.plugins.unshift(plugin));
}

const claims = new WeakMap<Nitro, Set<string>>();

/** True only the first time, so that modules used together share one piece of set-up. */
export function claim(nitro: Nitro, piece: string): boolean {
  const claimed = claims.get(nitro) ?? new Set();
  if (claimed.has(piece)) return false;
  claims.set(nitro, claimed.add(piece));
  return true;
}
