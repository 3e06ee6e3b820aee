/** A run as one page that needs no server. */
import type { Backend } from '../backends/ports.ts';
import { readRunStatus } from '../report/status/run-status.ts';
import type { Run } from '../run/run.ts';
import { readSettings } from '../seeds/settings.ts';
import { openCatalog } from '../query/catalog/catalog.ts';
import { savedDocument } from './html/document.ts';
import { runFrame } from './views/frame.ts';
import { overview } from './views/overview.ts';

export async function savedReport(backend: Backend, run: Run): Promise<string> {
  const { job } = await readSettings(backend, run.job);
  const catalog = openCatalog(backend, job);
  try {
    await catalog.update(run);
    const context = { backend, run, job, status: await readRunStatus(backend, run), catalog, isWhole: true, query: '' };
    const body = [await runFrame(context), await overview(context)];
    return savedDocument({ title: `${run.name}, run ${run.run}`, body, search: { label: 'Search this report' } });
  } finally {
    catalog.close();
  }
}
