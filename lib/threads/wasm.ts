/** Libraries in WebAssembly, which run alike on every machine and, unlike native code, end with their thread. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';

export const WASM_FILES = {
  office: '@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm',
  pdfLayout: '@llamaindex/liteparse-wasm/liteparse_wasm_bg.wasm',
};

/** Such memory never shrinks. */
const MOST_KEPT_BYTES = 64 * 2 ** 20;

interface Instance {
  memory: { buffer: ArrayBufferLike };
}

const instances = new Map<string, Instance>();

export const installedPath = (file: string): string => createRequire(import.meta.url).resolve(file);

/** Starts a library, once in each thread. The functions' bundle has no packages, and the files lie beside its code. */
export function startWasm(name: keyof typeof WASM_FILES, start: (source: { module: Buffer }) => Instance): void {
  if (instances.has(name)) return;
  const file = WASM_FILES[name];
  const path = import.meta.filename.endsWith('.mjs') ? join(import.meta.dirname, basename(file)) : installedPath(file);
  instances.set(name, start({ module: readFileSync(path) }));
}

/** Whether this thread must end: a library has grown large, or has been broken off by this error in mid-work. */
export const isWasmSpent = (error?: unknown): boolean =>
  [...instances.values()].some(({ memory }) => memory.buffer.byteLength > MOST_KEPT_BYTES) ||
  (instances.size > 0 && error instanceof Error && /^(?:Runtime|Range)Error$/.test(error.name));
