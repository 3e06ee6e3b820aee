import type { SinkConfig } from '../../job/sink-schema.ts';
import { openChat } from './chat.ts';
import { openEmail } from './email.ts';
import { writeFiles } from './file.ts';
import { openModuleSink } from './module.ts';
import type { OpenSink, SinkContext } from './sink.ts';
import { tableRows } from './table.ts';
import { postBatch, splitForPosts } from './webhook.ts';

/** Holds no secret. */
export function sinkName(config: SinkConfig): string {
  if (config.name) return config.name;
  switch (config.type) {
    case 'file':
      return `file ${config.format}`;
    case 'dynamodb':
    case 'postgres':
      return `${config.type} ${config.table}`;
    case 'opensearch':
      return `opensearch ${config.index}`;
    case 'email':
      return `email ${config.to.join(', ')}`;
    case 'webhook':
    case 'slack':
    case 'discord':
    case 'ntfy':
      return `${config.type} ${URL.parse(config.url)?.host ?? /\$\{\w+\}/.exec(config.url)?.[0] ?? ''}`.trim();
    case 'module':
      return `module ${config.module}`;
  }
}

/** A store that keeps a copy of the records. Its client is loaded and connected at the first batch. */
function mirrorOf(connect: () => Promise<Pick<OpenSink, 'deliver' | 'close'>>): OpenSink {
  let connecting: ReturnType<typeof connect> | undefined;
  return {
    deliver: async (batch) => (await (connecting ??= connect())).deliver(batch),
    mirrorsRecords: true,
    close: async () => (await connecting?.catch(() => undefined))?.close(),
  };
}

function openByType(config: SinkConfig, context: SinkContext): OpenSink {
  const close = async (): Promise<void> => {};
  switch (config.type) {
    case 'file':
      return { deliver: (batch) => writeFiles(config, context.blobs, `output/${batch.job}`, batch), close };
    case 'dynamodb':
      return {
        deliver: (batch) => context.writeUserTable(config.table, tableRows(batch)),
        mirrorsRecords: true,
        close,
      };
    case 'webhook': {
      const closing = new AbortController();
      return {
        deliver: (batch) => postBatch(config, batch, closing.signal),
        split: (batch) => splitForPosts(config, batch),
        close: async () => closing.abort(),
      };
    }
    case 'opensearch':
      return mirrorOf(async () => (await import('./opensearch.ts')).connectOpenSearch(config));
    case 'postgres':
      return mirrorOf(async () => (await import('./postgres.ts')).connectPostgres(config));
    case 'module':
      return openModuleSink(config, context.modules);
    case 'slack':
    case 'discord':
    case 'ntfy':
      return openChat(config);
    case 'email':
      return openEmail(config, context.warn);
  }
}

export const openSink = (config: SinkConfig, context: SinkContext): OpenSink => ({
  ...openByType(config, context),
  when: config.when,
});
