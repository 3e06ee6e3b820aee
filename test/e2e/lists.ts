/** What the tests of lists share. */
import { scratch } from '../support/cli.ts';
import { startSite } from '../support/sites.ts';

export const bodyOf = async ({ response }) => Buffer.concat(await response.req.toArray()).toString();
export const json = (value) => ({ body: JSON.stringify(value), headers: { 'content-type': 'application/json' } });

/** A webhook, and a function that takes the changes that it has got since the last call. */
export async function startHook(when) {
  const changes = [];
  const site = await startSite({
    async '*'(hit) {
      changes.push(...(JSON.parse(await bodyOf(hit)).changes ?? []));
      return 'ok';
    },
  });
  return { sink: { type: 'webhook', url: site.url, when }, take: () => changes.splice(0) };
}

/** A change in a few words, such as `changed 7 price 109>55`. */
export const gist =
  (key) =>
  ({ change, record, fields = {} }) =>
    [change, record[key], ...Object.entries(fields).map(([name, { from, to }]) => `${name} ${from}>${to}`)].join(' ');

/** Returns a function that crawls the job once more, and gives its rows, its changes in brief and its summary. */
export function runsOf(cli, name, job, key, files = {}) {
  const file = scratch({ ...files, 'job.json': job })('job.json');
  return async (...flags) => {
    const summary = await cli.crawl(name, file, ...flags);
    const [rows, changes] = await Promise.all(
      ['records', 'changes'].map((format) => cli.rows('export', name, '--format', format)),
    );
    return { summary, rows, changes: changes.map(gist(key)).sort(), row: (id) => rows.find((row) => row[key] === id) };
  };
}
