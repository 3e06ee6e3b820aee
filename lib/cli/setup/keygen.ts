import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GossamerError, messageOf } from '../../errors.ts';
import { DIRECTORY_FILE } from '../../fetch/signing.ts';
import { keygen } from '../../operations/keygen.ts';
import type { Flags } from '../command.ts';
import { toFile } from '../destination.ts';
import { printLine, say } from '../output.ts';

function withKeyFile<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    throw new GossamerError('BAD_FILE', `Cannot use ${path} (${messageOf(cause)}). Give --out another folder.`, {
      cause,
    });
  }
}

export async function run({ out = '.', json }: Flags & { out?: string }, site: string): Promise<void> {
  const [keyFile, directoryFile] = [join(out, 'bot-key.pem'), join(out, DIRECTORY_FILE)];
  const kept = existsSync(keyFile) ? withKeyFile(keyFile, () => readFileSync(keyFile, 'utf8')) : undefined;
  const { key, directory, expiresAt } = keygen(site, kept);
  if (kept === undefined)
    withKeyFile(keyFile, () => {
      mkdirSync(dirname(keyFile), { recursive: true });
      writeFileSync(keyFile, key, { mode: 0o600, flag: 'wx' });
    });
  await toFile(directoryFile, [directory.body]);
  const { url, headers } = directory;
  if (json) return printLine(JSON.stringify({ keyFile, directoryFile, url, headers, expiresAt }));
  say(`${kept === undefined ? 'Wrote the private key to' : 'Kept the key in'} ${keyFile}. Show it to nobody.`);
  say(`Serve ${directoryFile} at ${url}, with these headers, which hold until ${expiresAt.slice(0, 10)}:`);
  for (const [name, value] of Object.entries(headers)) await printLine(`${name}: ${value}`);
  say(`Then put the key in the variable BOT_KEY, and this in the job file:`);
  say(`fetch: { sign: { key: '\${BOT_KEY}', directory: '${new URL(url).origin}' } }`);
}
