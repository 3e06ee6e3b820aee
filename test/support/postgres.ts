import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from 'pg';
import { afterAll, beforeAll, describe } from 'vitest';
import { until } from './sites.ts';

const DEBIAN = '/usr/lib/postgresql';
const PROGRAMS = [
  ...process.env.PATH.split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((release) => join(DEBIAN, release, 'bin')) : []),
].find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));

export const PASSWORD = 'open-sesame-42';

/** PostgreSQL refuses to run as root. */
const idOfNobody = (flag) => Number(execFileSync('id', [flag, 'nobody']));
const account = () => (process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : {});

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function usePostgres() {
  let folder, child, options, port;
  const database = {
    async query(sql, values) {
      const client = new Client(database.url);
      await client.connect();
      return (await client.query(sql, values).finally(() => client.end())).rows;
    },
    async start() {
      const flags = ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', '', '-F'];
      child = spawn(join(PROGRAMS, 'postgres'), flags, { ...options, stdio: 'ignore' });
      await until(() => database.query('SELECT 1').catch(() => false), 'PostgreSQL');
    },
    stop: async () => void (child?.kill('SIGINT') && (await once(child, 'exit'))),
  };
  beforeAll(async () => {
    const owner = account();
    // The tests' own temporary folder is closed to other accounts.
    folder = mkdtempSync(join(owner.uid ? '/tmp' : tmpdir(), 'gossamer-postgres-'));
    options = { ...owner, cwd: folder };
    if (options.uid) chownSync(folder, options.uid, options.gid);
    writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
    const flags = '-D data -U crawler -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync'.split(' ');
    await promisify(execFile)(join(PROGRAMS, 'initdb'), flags, options);
    port = await freePort();
    database.url = `postgres://crawler:${PASSWORD}@127.0.0.1:${port}/postgres`;
    await database.start();
  });
  afterAll(async () => {
    await database.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  return database;
}

/** A suite with a real server of its own on loopback. Where none is installed, it is skipped and says so. */
export function describeWithPostgres(name, suite) {
  if (PROGRAMS) return describe(name, () => suite(usePostgres()));
  if (process.env.GOSSAMER_REQUIRE_POSTGRES) throw new Error('PostgreSQL is required, and initdb was not found.');
  console.warn(`Skipped "${name}": PostgreSQL is not installed.`);
  return describe.skip(name, () => suite({}));
}
