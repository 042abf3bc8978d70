// Runs in the page's own world while recorded traffic is played back, and puts the tape at the far end of each WebSocket.
import { SOCKET } from "./world-events.js";

interface Delivery {
  socket: number;
  message: { opened?: string; text?: string; binary?: string; closed?: boolean };
}

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const NORMAL_CLOSURE = 1000;
const NO_CLOSE_FRAME = 1006;
const sockets: TapedSocket[] = [];

const report = (socket: number, message: object): void =>
  Reflect.get(globalThis, "reportSocket")(JSON.stringify({ socket, message }));

async function messageOf(data: unknown): Promise<object> {
  if (!(data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data))) return { text: String(data) };
  const bytes = new Uint8Array(await new Blob([data as BlobPart]).arrayBuffer());
  return { binary: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

class TapedSocket extends EventTarget {
  readonly url: string;
  readonly extensions = "";
  readonly bufferedAmount = 0;
  readyState = STATES.CONNECTING;
  protocol = "";
  binaryType = "blob";
  readonly #number = sockets.push(this) - 1;
  /** Reading a blob takes time, and what is sent after it must not overtake it. */
  #sending = Promise.resolve();

  constructor(url: string | URL) {
    super();
    this.url = new URL(url, document.baseURI).href.replace(/^http/, "ws");
    for (const type of ["open", "message", "error", "close"])
      this.addEventListener(type, (event) => Reflect.get(this as object, `on${type}`)?.call(this, event));
    report(this.#number, { connect: this.url });
  }

  send(data: unknown): void {
    if (this.readyState === STATES.CONNECTING) throw new DOMException("Still connecting", "InvalidStateError");
    if (this.readyState !== STATES.OPEN) return;
    const message = messageOf(data);
    this.#sending = this.#sending.then(async () => report(this.#number, await message));
  }

  close(code = NORMAL_CLOSURE): void {
    if (this.readyState > STATES.OPEN) return;
    this.readyState = STATES.CLOSING;
    setTimeout(() => this.#end(code));
  }

  #end(code: number): void {
    this.readyState = STATES.CLOSED;
    this.dispatchEvent(new CloseEvent("close", { code, wasClean: code !== NO_CLOSE_FRAME }));
  }

  #receive({ opened, text, binary, closed }: Delivery["message"]): void {
    if (this.readyState > STATES.OPEN) return;
    if (closed) {
      this.dispatchEvent(new Event("error"));
      this.#end(NO_CLOSE_FRAME);
    } else if (opened === undefined) {
      const { buffer } = Uint8Array.from(atob(binary ?? ""), (character) => character.charCodeAt(0));
      const data = text ?? (this.binaryType === "blob" ? new Blob([buffer]) : buffer);
      this.dispatchEvent(new MessageEvent("message", { data, origin: new URL(this.url).origin }));
    } else {
      [this.readyState, this.protocol] = [STATES.OPEN, opened];
      this.dispatchEvent(new Event("open"));
    }
  }

  static {
    addEventListener(SOCKET, (event) => {
      const { socket, message } = (event as CustomEvent<Delivery>).detail;
      const receiver = sockets[socket];
      if (receiver) receiver.#receive(message);
    });
  }
}

Object.assign(TapedSocket.prototype, STATES);
Object.assign(globalThis, { WebSocket: Object.assign(TapedSocket, STATES) });
