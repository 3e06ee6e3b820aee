/** The signs of a job's pages by their versions, so that an export of what has changed need not convert the rest. */
import { type Lines, packLines, type Signs, unpackLines } from '../../exports/corpus/signs.ts';
import { openIndexFile } from '../database.ts';

const SCHEMA =
  'CREATE TABLE file.signs (version TEXT PRIMARY KEY, run INTEGER NOT NULL, signs TEXT NOT NULL, lines BLOB NOT NULL);';

export interface SignedVersion {
  version: string;
  /** `null` for a page that gives no text. */
  signs: Signs | null;
  lines: Lines;
}

export interface SignsFile {
  /** Returns the signs that are known of each version, and notes that the run has them. */
  take(versions: string[], run: number): (Signs | null | undefined)[];
  put(pages: SignedVersion[], run: number): void;
  linesOf(version: string): Lines;
  /** Forgets the versions that only runs before this one have. */
  forgetBefore(run: number): void;
  close(): void;
}

/** Without a path it is a temporary file. */
export function openSignsFile(path?: string): SignsFile {
  const { rows, write, close } = openIndexFile(SCHEMA, path);
  function take(version: string, run: number): Signs | null | undefined {
    const [row] = rows<{ signs: string }>(
      'UPDATE signs SET run = max(run, ?) WHERE version = ? RETURNING signs',
      run,
      version,
    );
    return row && (JSON.parse(row.signs) as Signs | null);
  }
  return {
    close,
    take: (versions, run) => write(() => versions.map((version) => take(version, run))),
    put: (pages, run) =>
      write(() => {
        for (const { version, signs, lines } of pages)
          rows(
            'INSERT OR REPLACE INTO signs VALUES (?, ?, ?, ?)',
            version,
            run,
            JSON.stringify(signs),
            packLines(lines),
          );
      }),
    linesOf: (version) =>
      unpackLines(rows<{ lines: ArrayBuffer }>('SELECT lines FROM signs WHERE version = ?', version)[0]?.lines),
    forgetBefore: (run) => void rows('DELETE FROM signs WHERE run < ?', run),
  };
}
