import { messageOf } from '../../errors.ts';
import type { SinkConfig } from '../../job/sink-schema.ts';
import { moduleThread } from '../../pipeline/plugins/module-thread.ts';
import type { ModuleLoader } from '../../pipeline/plugins/modules.ts';
import { BatchFailed, BatchTimedOut } from './errors.ts';
import type { OpenSink } from './sink.ts';

export function openModuleSink(config: Extract<SinkConfig, { type: 'module' }>, modules: ModuleLoader): OpenSink {
  const thread = moduleThread(config, modules);
  return {
    async deliver(batch) {
      const began = performance.now();
      await thread.call('deliver', batch).catch((error: unknown) => {
        throw new (performance.now() - began >= config.timeout ? BatchTimedOut : BatchFailed)(messageOf(error));
      });
    },
    close: thread.abandon,
  };
}
