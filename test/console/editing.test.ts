import { readFileSync, statSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { SETTINGS_CONTROLS } from '../../lib/console/settings/controls.ts';
import { settingsPage } from '../../lib/console/settings/page.ts';
import { applyForm } from '../../lib/console/settings/field.ts';
import { sectionsOf, startGroups } from '../../lib/console/settings/sections.ts';
import { markup } from '../../lib/console/html/markup.ts';
import { findJob } from '../../lib/controller/jobs/jobs.ts';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { createService } from '../../lib/controller/local/service.ts';
import { loadJobFile } from '../../lib/job/file.ts';
import { openSettings } from '../../lib/operations/settings/index.ts';
import { readSettings } from '../../lib/seeds/settings.ts';
import { useBackend } from '../support/backends.ts';
import { scratch } from '../support/cli.ts';

const end = useBackend('local');
let jobs = 0;

/** A job of this text, which never runs. Its file lies in the served folder, unless it is only `stored`. */
async function jobOf(text, { stored = false, beside = {} } = {}) {
  const name = `job${++jobs}`;
  const files = scratch({ [`${name}.yaml`]: text, ...beside });
  const [{ backend }, path, folder] = [end, files(`${name}.yaml`), stored ? scratch() : files];
  if (stored) await saveJob(backend, loadJobFile(path));
  const engine = { backend, service: createService(backend, folder(), { onNews() {} }) };
  onTestFinished(engine.service.close);
  await engine.service.look();
  expect(engine.service.refusals()).toEqual([]);
  const entry = await findJob(backend, name);
  const post = (form) => SETTINGS_CONTROLS.settings(engine, { job: name, ...form });
  return {
    post,
    file: () => readFileSync(path, 'utf8'),
    servedFile: folder(`${name}.yaml`),
    job: async () => (await readSettings(backend, entry.id)).job,
    html: async (isYaml) => markup`${(await settingsPage(engine, entry, isYaml)).body}`.text,
    /** Sends the forms as a browser would, with these fields changed. */
    async fill(changes) {
      const { written, version } = await openSettings(engine, entry);
      const fields = sectionsOf(written, false).flatMap(({ groups }) => groups.flatMap(({ fields }) => fields));
      expect(fields.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(changes)));
      return post({ version, ...Object.fromEntries(fields.map(({ name, value }) => [name, value])), ...changes });
    },
    async edit(change) {
      const { text, version } = await openSettings(engine, entry);
      return post({ as: 'yaml', version, yaml: change(text) });
    },
  };
}

const SEEDS = 'seeds: [https://shop.example/]\n';
const FULL = `# The shop that we watch.
seeds:
  - https://shop.example/ # the front page
  - { url: 'https://shop.example/api', method: POST, json: { token: S3CRET-json } }
scope: host # all of it
render: auto
limits:
  # Raised in May.
  pages: 500 # enough
  time: 2h
politeness: { delay: 1500ms }
fetch:
  headers: { Authorization: Bearer S3CRET-header }
  proxy: http://ann:S3CRET-proxy@proxy.example:3128
  auth: { origin: 'https://shop.example', username: ann, password: 'S3CRET: "basic"' }
login:
  url: https://shop.example/login
  fields:
    user: ann
    # password: S3CRET-old
    password: S3CRET-login
extract:
  - product
  - { type: selectors, each: li, fields: { name: h2, link: { selector: a, attribute: href } } }
sinks:
  - type: slack # the team
    url: https://hooks.example/S3CRET-slack
    when: [{ field: price, falls: 10% }, removed]
  - { type: email, to: ann@example.com, from: ann@example.com, smtp: 'smtp://mail.example', username: ann, password: S3CRET-mail }
`;

it.each([false, true])('shows no secret, and changes nothing that was not touched (stored: %s)', async (stored) => {
  const { fill, edit, file, job, html } = await jobOf(FULL, { stored });
  const before = await job();
  for (const isYaml of [false, true]) expect(await html(isYaml)).toMatch(/^(?![^]*S3CRET)[^]*shop\.example/);
  expect([(await fill({})).message, (await edit(String)).message]).toEqual(['Saved.', 'Saved.']);
  expect([file(), await job()]).toEqual([FULL, before]);
  await fill({ 'limits.pages': '1,000' });
  expect(await job()).toEqual({ ...before, limits: { ...before.limits, pages: 1000 } });
});

it('keeps a file’s byte order mark and line ends', async () => {
  const text = '\ufeff# Mine\r\nseeds: [https://shop.example/]\r\nkeepRuns: 2\r\n';
  const { fill, file } = await jobOf(text);
  await fill({ keepRuns: '3' });
  expect(file()).toBe(text.replace('2', '3'));
});

it('gives a new alert every rule if none is chosen, and a watched part the rules for words', async () => {
  const { fill, job } = await jobOf(`${SEEDS}extract: { type: selectors, fields: { text: .state } }\n`);
  await fill({ 'sinks.0.type': 'webhook', 'sinks.0.url': 'https://hooks.example/a' });
  await fill({ 'sinks.0.when.gains': 'on sale' });
  const rules = (await job()).sinks[0].when.map(({ event, field }) => field ?? event);
  expect(rules).toEqual(['changed', 'added', 'removed', 'failed', 'blocked', 'layout', 'text']);
});

it('keeps a file’s comments and its form', async () => {
  const { fill, file } = await jobOf(FULL);
  await fill({ 'limits.pages': '900', 'politeness.delay': '2' });
  expect(file()).toBe(FULL.replace('500 #', '900 #').replace('1500ms', '2s'));
  await fill({ 'limits.pages': '', 'scope.embeds': 'on', 'sinks.0.remove': 'on', seeds: 'https://shop.example/new' });
  for (const [comment] of FULL.matchAll(/# .*/g)) expect(file()).toContain(comment);
  expect(file()).not.toContain('S3CRET-slack');
});

it.each([
  [{ 'politeness.delay': '2' }, { politeness: { delay: 2000 } }],
  [{ 'politeness.delay': '0,5' }, { politeness: { delay: 500 } }],
  [{ 'politeness.delay': '250ms' }, { politeness: { delay: 250 } }],
  [{ 'limits.time': '30', 'limits.bytes': '1.5' }, { limits: { time: 1_800_000, bytes: 1_500_000 } }],
  [
    { 'scope.mode': 'host', 'scope.exclude': '*/cart/*\r\n\r\n*.pdf' },
    { scope: { mode: 'host', exclude: ['*/cart/*', '*.pdf'] } },
  ],
  [{ 'render.when': 'auto', 'render.waitFor': '#list' }, { render: { when: 'auto', waitFor: '#list' } }],
  [
    { 'login.url': 'https://shop.example/in', 'login.value0': 'ann', 'login.value1': ' 007 ' },
    { login: { fields: { username: 'ann', password: ' 007 ' } } },
  ],
  [
    { 'sinks.0.type': 'ntfy', 'sinks.0.url': 'https://ntfy.example/a', 'sinks.0.when.gains': 'In stock' },
    { sinks: [{ type: 'ntfy', when: [{ field: 'text', gains: expect.anything() }] }] },
  ],
  [
    {
      'sinks.0.type': 'email',
      'sinks.0.url': 'left over',
      'sinks.0.to': 'a@example.com, b@example.com',
      'sinks.0.from': 'a@example.com',
      'sinks.0.smtp': 'smtp://mail.example:587',
    },
    { sinks: [{ type: 'email', to: ['a@example.com', 'b@example.com'] }] },
  ],
])('takes %j', async (form, expected) => {
  const { fill, job } = await jobOf(SEEDS);
  expect((await fill(form)).message).toBe('Saved.');
  expect(await job()).toMatchObject(expected);
});

it.each([
  [{ seeds: '' }, 'seeds', /at least one URL/],
  [{ seeds: 'ftp://shop.example/' }, 'seeds', /ftp/],
  [{ 'politeness.delay': '-1' }, 'politeness.delay', /Give a number/],
  [{ 'limits.pages': '0' }, 'limits.pages', /1/],
  [{ schedule: 'often' }, 'schedule', /not a schedule/],
  [{ timezone: 'Mars/Olympus' }, 'timezone', /time zone/],
  [{ 'render.when': 'auto', 'render.waitFor': 'a[' }, 'render.waitFor', /selector/],
  [{ 'render.screenshot': 'on' }, 'render.when', /browser/],
  [{ 'login.value1': 'x' }, 'login.url', /Fill this in/],
  [{ 'sinks.0.type': 'slack' }, 'sinks.0.url', /Fill this in/],
  [
    {
      'sinks.0.url': 'https://hooks.example/a',
      'sinks.0.type': 'slack',
      'sinks.0.when.gains': 'x',
      'changes.ignore': '>>',
    },
    'changes.ignore',
    /selector/,
  ],
])('refuses %j beside its field', async (form, field, message) => {
  const { fill, file } = await jobOf(SEEDS);
  expect((await fill(form)).problems).toEqual([{ field, message: expect.stringMatching(message) }]);
  expect(file()).toBe(SEEDS);
});

it.each([
  'valves: ./own.mjs',
  'valves: [{ module: ./own.mjs }]',
  'extract: { type: module, module: ./own.mjs }',
  'sinks: [{ <<: { type: module, module: ./own.mjs } }]',
])('adds no module: %s', async (line) => {
  const { edit, file } = await jobOf(SEEDS, { beside: { 'own.mjs': 'export default () => {}' } });
  expect((await edit((text) => text + line)).message).toMatch(/this page adds none/);
  expect(file()).toBe(SEEDS);
});

it('lets a hidden value go neither to where it would show, nor to another address', async () => {
  const { edit, fill, file } = await jobOf(FULL);
  const refusals = [
    await edit((text) => `${text}contact: ${/url: (\(hidden \d+\))/.exec(text)[1]}\n`),
    await edit((text) => `${text}# ${/url: (\(hidden \d+\))/.exec(text)[1].replace(/\d+/, '2')}\n`),
    await fill({ 'sinks.1.smtp': 'smtp://other.example' }),
    await fill({ 'login.url': 'https://other.example/login' }),
  ];
  for (const refusal of refusals) expect(JSON.stringify(refusal)).toMatch(/^(?!.*S3CRET).*hidden value/);
  const misread = await edit((text) => text.replace('type: slack', 'type: postgres'));
  expect(JSON.stringify(misread.problems)).toMatch(/^(?!.*S3CRET).*sinks\.url/);
  expect(file()).toBe(FULL);
});

it('takes a bare delay in the Start form for seconds', () => {
  const written = {};
  applyForm(startGroups(written, false), { delay: '2' });
  expect(written).toEqual({ politeness: { delay: '2s' } });
});

it('refuses to undo a change that came between, and to rename a job', async () => {
  const { post, edit } = await jobOf(SEEDS);
  await expect(post({ as: 'yaml', version: 'older', yaml: SEEDS })).rejects.toThrow('have changed since');
  expect((await edit((text) => `${text}name: other`)).message).toMatch(/Line 2, name: A job keeps its name/);
});

it('gives a stored job a private file along with its schedule', async () => {
  const { fill, job, servedFile } = await jobOf(FULL, { stored: true });
  const before = await job();
  await fill({ schedule: '0 4 1 1 *' });
  expect(statSync(servedFile).mode & 0o777).toBe(0o600);
  expect([await job(), loadJobFile(servedFile).job]).toEqual(Array(2).fill({ ...before, schedule: '0 4 1 1 *' }));
});
