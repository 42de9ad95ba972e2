// The socket to a study's aggregator.
import { wrap } from "comlink";
import ClockWorker from "../../worker/clock.ts?worker&inline";
import type { Clock } from "../../worker/clock.ts";
import type { Bytes } from "../../worker/scoring.ts";
import type { Timing } from "../../worker/site.ts";

/** The two sides take turns, so an aggregator that gets this far ahead is only filling memory. */
const mostUnread = 16;
/** The aggregator gives a long message ten minutes. */
const mostPatience = 10;

export class Connection {
  readonly #socket: WebSocket;
  readonly #unread: Bytes[] = [];
  #wake?: () => void;
  readonly closed: Promise<unknown>;
  lastHeard = Date.now();
  ended = false;

  constructor(address: string) {
    const socket = (this.#socket = new WebSocket(address));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => this.#hear(data);
    this.closed = new Promise((resolve) => (socket.onclose = resolve));
    void this.closed.then(() => this.end());
  }

  /** Null once the connection has ended. */
  async next(): Promise<Bytes | null> {
    while (this.#unread.length === 0 && !this.ended) {
      await new Promise<void>((wake) => (this.#wake = wake));
    }
    return this.#unread.shift() ?? null;
  }

  send(message: Bytes): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /** What was sent still leaves. */
  end(): void {
    this.ended = true;
    this.#socket.close();
    this.#wake?.();
  }

  #hear(data: unknown) {
    this.lastHeard = Date.now();
    if (!(data instanceof ArrayBuffer) || this.#unread.length >= mostUnread) return this.end();
    if (data.byteLength > 0) this.#unread.push(new Uint8Array(data));
    this.#wake?.();
  }
}

/** Makes one connection after another, and keeps each alive. */
export class Link {
  readonly #worker = new ClockWorker();
  readonly #clock = wrap<Clock>(this.#worker);
  readonly #address: string;
  readonly #timing: Timing;
  #connection?: Connection;
  /**
   * A browser shows nothing of a message until all of it has come, so a long one on a slow line looks
   * like silence. Each connection that is given up for silence doubles the next one's limit.
   */
  #patience = 1;

  constructor(address: string, timing: Timing) {
    this.#address = address;
    this.#timing = timing;
  }

  async connect(afterMilliseconds: number): Promise<Connection> {
    await this.#clock.pause(afterMilliseconds);
    const connection = (this.#connection = new Connection(this.#address));
    void this.#beat(connection);
    return connection;
  }

  /** Returns once what was sent has left. */
  async hangUp(connection: Connection): Promise<void> {
    connection.end();
    await Promise.race([connection.closed, this.#clock.pause(this.#timing.heartbeatInterval)]);
  }

  /** For good. Calls in flight may never return. */
  stop(): void {
    this.#worker.terminate();
    this.#connection?.end();
  }

  async #beat(connection: Connection) {
    for (;;) {
      await this.#clock.pause(this.#timing.heartbeatInterval);
      if (connection.ended) return;
      if (Date.now() - connection.lastHeard >= this.#patience * this.#timing.silenceLimit) break;
      connection.send(new Uint8Array());
    }
    this.#patience = Math.min(2 * this.#patience, mostPatience);
    connection.end();
  }
}
