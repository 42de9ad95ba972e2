// The socket to a study's aggregator. It has a worker to itself, so that its heartbeats wait
// neither on training nor on a hidden tab's timers, which browsers slow to one a minute.
import { transfer } from "comlink";
import { core } from "./core.ts";
import type { Bytes } from "./scoring.ts";

/** The two sides take turns, so an aggregator that gets this far ahead is only filling memory. */
const mostUnread = 16;
/** The aggregator gives a long message ten minutes. */
const mostPatience = 10;

/**
 * A browser shows nothing of a message until all of it has come, so a long one on a slow line looks
 * like silence. Each connection that is given up for silence doubles the next one's limit.
 */
let patience = 1;

const pause = (milliseconds: number) =>
  new Promise<void>((resolve) => setTimeout(resolve, milliseconds));

class Connection {
  readonly #socket: WebSocket;
  readonly #closed: Promise<unknown>;
  readonly #heart = setInterval(() => this.#beat(), core.heartbeatInterval);
  readonly #unread: Bytes[] = [];
  #lastHeard = Date.now();
  #ended = false;
  #wake?: () => void;

  constructor(address: string) {
    const socket = (this.#socket = new WebSocket(address));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => this.#hear(data);
    this.#closed = new Promise((resolve) => (socket.onclose = resolve));
    void this.#closed.then(() => this.#end());
  }

  /** Null once the connection has ended. */
  async next(): Promise<Bytes | null> {
    while (this.#unread.length === 0 && !this.#ended) {
      await new Promise<void>((wake) => (this.#wake = wake));
    }
    return this.#unread.shift() ?? null;
  }

  send(message: Bytes): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /** Lets what was sent leave first. */
  async close(): Promise<void> {
    this.#unread.length = 0;
    this.#end();
    await Promise.race([this.#closed, pause(core.heartbeatInterval)]);
  }

  #hear(data: unknown) {
    this.#lastHeard = Date.now();
    if (!(data instanceof ArrayBuffer) || this.#unread.length >= mostUnread) return this.#end();
    if (data.byteLength > 0) this.#unread.push(new Uint8Array(data));
    this.#wake?.();
  }

  #beat() {
    if (Date.now() - this.#lastHeard < patience * core.silenceLimit) {
      return this.send(new Uint8Array());
    }
    patience = Math.min(2 * patience, mostPatience);
    this.#end();
  }

  #end() {
    this.#ended = true;
    clearInterval(this.#heart);
    this.#socket.close();
    this.#wake?.();
  }
}

let connection: Connection;

export const link = {
  async connect(address: string, afterMilliseconds: number) {
    await pause(afterMilliseconds);
    connection = new Connection(address);
  },

  /** Sends `messages`, and returns the aggregator's next one, or null if the connection ends. */
  async exchange(messages: Bytes[]) {
    for (const message of messages) connection.send(message);
    const answer = await connection.next();
    return answer && transfer(answer, [answer.buffer]);
  },

  hangUp(lastMessages: Bytes[]) {
    for (const message of lastMessages) connection.send(message);
    return connection.close();
  },
};
