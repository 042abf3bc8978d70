/** A single-pass async iterator over values that are pushed, whether or not anyone reads. */
export class Channel<T> implements AsyncIterableIterator<T> {
  #values: (T | undefined)[] = [];
  #read = 0;
  #ending: { error?: unknown } | undefined;
  #readers: (() => void)[] = [];

  /** `onLeave` is called when the reader stops before the end. */
  constructor(private readonly onLeave?: () => void) {}

  push(value: T): void {
    if (this.#ending) return;
    this.#values.push(value);
    this.#wake();
  }

  /** With `{ error }`, the reader throws it once the values are used up. */
  end(ending: { error?: unknown } = {}): void {
    this.#ending ??= ending;
    this.#wake();
  }

  async next(): Promise<IteratorResult<T, undefined>> {
    while (this.#read === this.#values.length) {
      this.#values.length = this.#read = 0;
      const ending = this.#ending;
      if (ending) {
        this.#ending = {};
        if ("error" in ending) throw ending.error;
        return { done: true, value: undefined };
      }
      await new Promise<void>((wake) => this.#readers.push(wake));
    }
    const value = this.#values[this.#read] as T;
    this.#values[this.#read++] = undefined;
    return { done: false, value };
  }

  async return(): Promise<IteratorResult<T, undefined>> {
    if (!this.#ending) this.onLeave?.();
    this.#values.length = this.#read = 0;
    this.#ending = {};
    this.#wake();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #wake(): void {
    if (this.#readers.length) for (const wake of this.#readers.splice(0)) wake();
  }
}

/** Starts `work`, and gives what it emits and its outcome. Leaving the channel early aborts its signal. */
export function streaming<Item, Result>(
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal, emit: (item: Item) => void) => Promise<Result>,
): { channel: Channel<Item>; result: Promise<Result> } {
  const leaving = new AbortController();
  const abort = (): void => leaving.abort(signal?.reason);
  const channel = new Channel<Item>(abort);
  if (signal?.aborted) abort();
  signal?.addEventListener?.("abort", abort);
  // What is no signal is passed on, for `work` to refuse.
  const result = work(signal && !signal.addEventListener ? signal : leaving.signal, (item) => channel.push(item));
  // This also marks the result as handled, so that a caller may attend to either one.
  result
    .then(
      () => channel.end(),
      (error) => channel.end({ error }),
    )
    .finally(() => signal?.removeEventListener?.("abort", abort));
  return { channel, result };
}
