/** A call that the engine may stop waiting for. */
export class OpenCall {
  #controller: AbortController | undefined;
  onAbort: (() => void) | undefined;

  /** Made on first use, since most calls never need one. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  abort(): void {
    this.#controller ??= new AbortController();
    this.#controller.abort();
    this.onAbort?.();
  }
}
