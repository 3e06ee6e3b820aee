import { pageScripts } from '../../page-scripts.ts';

export type { Agent } from './agent.ts';

export const AGENT = "globalThis[Symbol.for('gossamer')]";

/** Frameworks and polyfills replace some of these, and a page's own `class Node` or `var performance` would hide one. */
const GLOBALS = `Promise, Map, Set, WeakMap, WeakSet, URL, Node, NodeFilter, Element, Event, PointerEvent, WheelEvent,
  MessageChannel, DOMParser, getComputedStyle, scrollTo`;

export const agentScript = (): string => `{ const { ${GLOBALS} } = globalThis; ${pageScripts().agent} }`;
