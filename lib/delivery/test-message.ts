/** Shows whether a job's sinks can be reached, before there is an alert to lose. */
import { randomUUID } from 'node:crypto';
import { messageOf } from '../errors.ts';
import type { JobDefinition } from '../job/file.ts';
import type { ModuleLoader } from '../pipeline/plugins/modules.ts';
import { openSink, sinkName } from './sinks/index.ts';
import type { SinkContext } from './sinks/sink.ts';

export interface SinkTest {
  sink: string;
  /** A file or a table is `skipped`, since a test would leave something there that no run found. */
  result: 'sent' | 'skipped' | 'failed';
  error?: string;
}

export function sendTestMessages({ name, sinks }: JobDefinition['job'], modules: ModuleLoader): Promise<SinkTest[]> {
  const text = `This is a test from Gossamer. The job ${name} can reach you here.`;
  const batch = { id: `test-${randomUUID()}`, job: name, run: 0, records: [], changes: [] };
  const context = { modules, warn: (text) => Promise.reject(new Error(text)) } as SinkContext;
  return Promise.all(
    sinks.map(async (config): Promise<SinkTest> => {
      const label = sinkName(config);
      if (config.type === 'file' || config.type === 'dynamodb') return { sink: label, result: 'skipped' };
      const sink = openSink(config, context);
      try {
        await sink.deliver(
          sink.digest
            ? { ...batch, message: { title: `${name}: a test`, text: sink.digest.escape(text), changes: 0 } }
            : { ...batch, notices: [{ event: 'test', text }] },
        );
        return { sink: label, result: 'sent' };
      } catch (error) {
        return { sink: label, result: 'failed', error: messageOf(error) };
      } finally {
        await sink.close();
      }
    }),
  );
}
