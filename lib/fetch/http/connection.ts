/** One socket with undici on it, in either version of HTTP. */
import type { ExchangeNote } from '../../notes.ts';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import type { Client, Dispatcher } from 'undici';
// @ts-expect-error This file has no types. undici's entry would load its fetch and Node's, which a crawl does not use.
import UndiciClient from 'undici/lib/dispatcher/client.js';
import { Fault } from '../fault.ts';
import type { Outgoing } from '../request.ts';
import { MAX_HEAD_BYTES, type ReceivedHead } from './head.ts';

/** `closed` is the end of a body whose only end is the connection's. */
export type Ending = { kind: 'whole' } | { kind: 'closed' } | { kind: 'broken'; error: unknown };

export interface ResponseListener {
  /** The server has sent something. */
  onBytes(): void;
  onHead(head: ReceivedHead, length: number | undefined): void;
  onData(data: Buffer): void;
  /** Called once. */
  onEnd(ending: Ending): void;
}

/** It carries one exchange at a time, and can carry another unless its socket is destroyed. */
export interface Connection {
  socket: Socket;
  /** For the crawl log, with each of its responses. */
  note?: ExchangeNote;
  send(request: Outgoing, listener: ResponseListener): void;
  /** Ends the exchange in hand, if any, with this error. */
  destroy(error?: unknown): void;
}

/** undici destroys its socket at the first fault. It gets a relay in place of the real one, which can then be read on. */
export interface Relay {
  dispatch(request: Outgoing, handler: Dispatcher.DispatchHandler): void;
  /** Passes the server's bytes to undici, or with `null` their end. */
  push(bytes: Buffer | null): void;
  close(): void;
}

interface RelayEvents {
  onWrite?(): void;
  /** undici has let go of the connection. */
  onClose(): void;
}

export const LOST = new Fault('connection-lost', 'the connection closed before the response was complete');
/** Longer than the longest default delay, so that a polite crawl keeps its connection. */
export const IDLE_TIMEOUT = 35_000;

export function createRelay(origin: string, socket: Socket, protocol: 'http/1.1' | 'h2', events: RelayEvents): Relay {
  const stream = new Duplex({
    read() {},
    // As objects, buffers reach the parser one by one and are not copied together first.
    readableObjectMode: protocol !== 'h2',
    decodeStrings: false,
    write(bytes: string | Buffer, encoding, done) {
      events.onWrite?.();
      socket.write(bytes, encoding);
      done();
    },
    destroy(error, done) {
      events.onClose();
      done(error);
    },
  }).on('error', () => {});
  // The pool decides whether the real socket keeps the process alive.
  const asSocket = Object.assign(stream, { alpnProtocol: protocol, ref() {}, unref() {} }) as Duplex as Socket;
  let isConnected = false;
  const client = new (UndiciClient as typeof Client)(origin, {
    // undici can have no second connection, so it never sends a request again by itself.
    connect: (_, done) =>
      queueMicrotask(() => {
        if (isConnected || stream.destroyed) return done(LOST, null);
        isConnected = true;
        done(null, asSocket);
      }),
    headersTimeout: 0,
    bodyTimeout: 0,
    pingInterval: 0,
    maxHeaderSize: MAX_HEAD_BYTES,
    keepAliveTimeout: IDLE_TIMEOUT,
    keepAliveMaxTimeout: IDLE_TIMEOUT,
  });

  return {
    dispatch: ({ method, path, headers, body }, handler) =>
      void client.dispatch({ method, path, headers, body, reset: false }, handler),
    push: (bytes) => void stream.push(bytes),
    // Given no error, undici would make one, with a costly stack trace. `client.destroy` would throw within HTTP/2.
    close: () => void stream.destroy(LOST),
  };
}

/** The names and values of a response's headers, as undici read them. */
export function fieldsIn(
  { rawHeaders }: Dispatcher.DispatchController,
  encoding: BufferEncoding,
): [name: string, value: string][] {
  const raw = rawHeaders as Buffer[];
  const fields: [string, string][] = [];
  for (let at = 0; at < raw.length; at += 2)
    fields.push([raw[at]!.toString(encoding), raw[at + 1]!.toString(encoding)]);
  return fields;
}
