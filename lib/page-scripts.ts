/** The scripts that run in a browser, each bundled from its entry. A build holds them, and a checkout bundles them here. */
import { createRequire } from 'node:module';
import type * as Esbuild from 'esbuild';

const ENTRIES = {
  agent: 'browser/page/agent.ts',
  console: 'console/html/in-console.ts',
  pointing: 'console/pointing/in-frame.ts',
  report: 'console/html/in-report.ts',
};

export type PageScripts = Record<keyof typeof ENTRIES, string>;

/** As JSON. */
declare const BUILT_PAGE_SCRIPTS: string | undefined;

function bundle(entry: string): string {
  const { buildSync } = createRequire(import.meta.url)('esbuild') as typeof Esbuild;
  const options = { bundle: true, write: false, format: 'iife', minifySyntax: true, minifyWhitespace: true } as const;
  return buildSync({ ...options, absWorkingDir: import.meta.dirname, entryPoints: [entry] }).outputFiles[0]!.text;
}

let scripts = typeof BUILT_PAGE_SCRIPTS === 'undefined' ? undefined : (JSON.parse(BUILT_PAGE_SCRIPTS) as PageScripts);

export const pageScripts = (): PageScripts =>
  (scripts ??= {
    agent: bundle(ENTRIES.agent),
    console: bundle(ENTRIES.console),
    pointing: bundle(ENTRIES.pointing),
    report: bundle(ENTRIES.report),
  });
