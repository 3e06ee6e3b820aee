import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import workerpool from 'workerpool';
import { buildFunctions } from '../../infra/build.ts';
import { pageOf } from '../pipeline/pages.ts';
import { odtOf } from '../support/office.ts';
import { drawn, pdfOf } from '../support/pdf.ts';

test("the functions' bundle reads Office files and the tables of PDFs, with no package beside it", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'gossamer-functions-'));
  buildFunctions(folder);
  const pool = workerpool.pool(join(folder, 'thread.mjs'), { workerType: 'thread' });
  onTestFinished(() => pool.terminate(true).then(() => rmSync(folder, { recursive: true })));
  const run = (task, bytes, options?) => pool.exec('run', [task, pageOf(bytes).source, options]);

  expect(await run('office', odtOf('<text:p>Rain</text:p>'))).toMatchObject({ result: { markdown: 'Rain' } });
  const rows = ['Bed May June', 'North 12 10', 'South 5 7'].flatMap((row, y) =>
    row.split(' ').map((cell, x) => drawn(cell, 660 - 16 * y, { x: 72 + 110 * x })),
  );
  expect(await run('pdf', pdfOf([rows.join('')]), { first: 1, last: 1, tables: true })).toMatchObject({
    result: { markdown: expect.stringContaining('| North | 12 | 10 |') },
  });
});
