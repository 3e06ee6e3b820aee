/** Converted pages wait on disk until all have been seen, and it is known which of them are copies. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { CorpusEntry } from '../../exports/corpus/pages.ts';
import { openIndexFile } from '../database.ts';

export interface HeldEntries extends Iterable<CorpusEntry> {
  add(entry: CorpusEntry): void;
  close(): void;
}

export function holdEntries(): HeldEntries {
  const { rows, close } = openIndexFile('CREATE TABLE file.entries (number INTEGER PRIMARY KEY, entry BLOB NOT NULL);');
  let count = 0;
  return {
    close,
    add: (entry) =>
      void rows('INSERT INTO entries VALUES (?, ?)', count++, deflateRawSync(JSON.stringify(entry), { level: 1 })),
    *[Symbol.iterator]() {
      for (let number = 0; number < count; number++) {
        const { entry } = rows<{ entry: ArrayBuffer }>('SELECT entry FROM entries WHERE number = ?', number)[0]!;
        yield JSON.parse(inflateRawSync(entry).toString()) as CorpusEntry;
      }
    },
  };
}
