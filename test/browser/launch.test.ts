import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { findBrowser } from '../../lib/browser/chrome/executable.ts';
import { launch } from '../../lib/browser/chrome/launch.ts';
import { itWithBrowser as it } from '../support/browser.ts';
import { scratch } from '../support/cli.ts';

it('starts a browser that can dump no core, and leaves nothing in the temporary folder', async () => {
  const path = scratch();
  // A socket's path may have only about 100 characters.
  const temporary = path('a-long-name-'.repeat(6));
  mkdirSync(temporary);
  // The headless shell makes no folder of its own, where a full browser does.
  const wrapper = `#!/bin/sh\nmkdir "$TMPDIR/org.chromium.Chromium.a"; ulimit -Hc > '${path('limit')}'; exec '${findBrowser()}' "$@"`;
  writeFileSync(path('browser'), wrapper, { mode: 0o755 });
  vi.stubEnv('TMPDIR', temporary);
  onTestFinished(() => vi.unstubAllEnvs());
  const browser = await launch(path('browser'));
  expect(readdirSync(join(temporary, readdirSync(temporary)[0]))).toContain('org.chromium.Chromium.a');
  await browser.close();
  expect([readdirSync(temporary), readFileSync(path('limit'), 'utf8')]).toEqual([[], '0\n']);
});
