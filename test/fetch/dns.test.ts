import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { isNoRoute, watchNetwork } from '../../lib/fetch/network/offline.ts';
import { clientFor } from './wire.ts';

const canPreload = process.platform === 'linux' && spawnSync('cc', ['--version']).status === 0;

/** Runs a program whose system resolver hangs on names that begin with "slow", and returns its `result`. */
function withSlowResolver(source) {
  const folder = mkdtempSync(join(tmpdir(), 'gossamer-dns-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const library = join(folder, 'slow-dns.so');
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, 'test/fetch/slow-dns.c', '-ldl']);
  const program = `
    import { createSocket } from 'node:dgram';
    import dns, { lookup } from 'node:dns/promises';
    import { writeSync } from 'node:fs';
    import { askSystem, lookUpWithoutChild } from './lib/fetch/network/system-lookup.ts';
    const many = (count, start) => Array.from({ length: count }, (_, n) => askSystem(start + n + '.test'));
    ${source}
    writeSync(1, JSON.stringify(result));
    process.kill(process.pid, 'SIGKILL');`;
  const { stdout } = spawnSync(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', program], {
    env: { ...process.env, LD_PRELOAD: library },
    timeout: 60_000,
    killSignal: 'SIGKILL',
  });
  return JSON.parse(stdout);
}

describe.skipIf(!canPreload)('names that hang (needs Linux and a C compiler)', () => {
  it('hold up no others', () => {
    const result = withSlowResolver(`
      many(40, 'slow');
      const healthy = await Promise.all(many(200, 'shop'));
      const missing = await askSystem('none.test').catch(({ code }) => code);
      const { address } = await lookup('sdk.test');
      const result = [...new Set(healthy.flat()), missing, address];`);
    expect(result).toEqual(['127.0.0.1', 'ENOTFOUND', '127.0.0.1']);
  });

  it('send the others to the name server where there is no room for a child process', () => {
    const result = withSlowResolver(`
      const server = createSocket('udp4').on('message', (query, { port }) => {
        const question = query.subarray(12, query.indexOf(0, 12) + 5);
        const [isKnown, wantsIpv4] = [question.includes('shop'), question.at(-3) === 1];
        const answer = isKnown && wantsIpv4 ? [192, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 127, 0, 0, 9] : [];
        const head = [query[0], query[1], 129, isKnown ? 128 : 131, 0, 1, 0, answer.length && 1, 0, 0, 0, 0];
        server.send(Buffer.from([...head, ...question, ...answer]), port, '127.0.0.1');
      });
      await new Promise((bound) => server.bind(0, '127.0.0.1', bound));
      dns.setServers(['127.0.0.1:' + server.address().port]);
      lookUpWithoutChild();
      many(1, 'slow');
      const healthy = await Promise.all(many(12, 'shop'));
      const result = [...new Set(healthy.flat()), await askSystem('none.test').catch(({ code }) => code)];`);
    expect(result).toEqual(['127.0.0.9', 'ENOTFOUND']);
  });
});

describe('our own network', () => {
  async function verdict({ before, now, isConnected = true }) {
    let working = before;
    const asked = [];
    const lookup = async (name) => (
      asked.push(name),
      working.includes(name) ? ['127.0.0.1'] : Promise.reject({ code: 'EAI_AGAIN' })
    );
    const network = watchNetwork(lookup, () => isConnected);
    for (const name of before) await network.lookup(name);
    working = now;
    const found = await network.judge('shop.test');
    expect(asked.filter((name) => !before.includes(name))).toEqual([]);
    return found;
  }

  it.each([
    ['likely', 'nothing has resolved yet', { before: [], now: [] }],
    ['likely', 'only the failing name had resolved', { before: ['shop.test'], now: [] }],
    ['likely', 'only localhost still resolves', { before: ['localhost'], now: ['localhost'] }],
    [undefined, 'an earlier name still resolves', { before: ['a.test', 'b.test'], now: ['a.test'] }],
    ['certain', 'the earlier names fail too', { before: ['a.test', 'b.test'], now: [] }],
    ['certain', 'there is no interface', { before: ['a.test'], now: ['a.test'], isConnected: false }],
  ])('is down: %s, if %s', async (expected, _, state) => expect(await verdict(state)).toBe(expected));

  it('is suspected for no route, but not for one to IPv6 or a refusal', () => {
    const cases = [
      ['ENETDOWN', '::1'],
      ['ENETUNREACH', '127.0.0.1'],
      ['ENETUNREACH', '::1'],
      ['ECONNREFUSED', '127.0.0.1'],
    ];
    expect(cases.map(([code, address]) => isNoRoute({ code }, address))).toEqual([true, true, false, false]);
  });

  it('is named in the failure of a look-up that got no answer, and in no other', async () => {
    const client = clientFor({}, { lookup: (name) => Promise.reject({ code: name.toUpperCase() }) });
    expect((await client.fetch({ url: 'http://eai_again/' })).offline).toMatch(/likely|certain/);
    expect((await client.fetch({ url: 'http://enotfound/' })).offline).toBeUndefined();
  });
});
