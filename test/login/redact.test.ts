import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseJob } from '../../lib/job/file.ts';
import { secretsOf } from '../../lib/login/credentials.ts';
import { createRedactor } from '../../lib/login/redact.ts';
import { requestSecretsOf, templateOfSeed } from '../../lib/job/request.ts';
import { tokensInText } from '../../lib/login/tokens.ts';

const PASSWORD = `Tr0ub&dor "it's"/é9😀`;
const json = (text) => JSON.stringify(text).slice(1, -1);
const unit = (character) => character.charCodeAt(0).toString(16).padStart(4, '0');

it.for([
  ['as it is', PASSWORD],
  ['in a URL', encodeURIComponent(PASSWORD)],
  ['in lower-case escapes', encodeURIComponent(PASSWORD).replace(/%../g, (escape) => escape.toLowerCase())],
  ['in a URL within a URL', encodeURIComponent(encodeURIComponent(PASSWORD))],
  ['in a form', new URLSearchParams({ v: PASSWORD }).toString().slice(2)],
  ['in HTML', 'Tr0ub&amp;dor &quot;it&#039;s&quot;&#x2F;&eacute;9&#128512;'],
  ['in JSON', json(PASSWORD)],
  ['in JSON within JSON', json(json(PASSWORD))],
  [
    "in PHP's JSON",
    json(PASSWORD)
      .replace('/', '\\/')
      .replace(/[^ -~]/g, (character) => `\\u${unit(character)}`),
  ],
  ['in a script', "Tr0ub\\x26dor \\x22it\\'s\\x22/\\xe99😀"],
])('overwrites a password %s, and nothing around it', ([, spelling]) => {
  expect(createRedactor([PASSWORD]).text(`<é${spelling}é>`)).toBe(`<é${'x'.repeat(Buffer.byteLength(spelling))}é>`);
});

it('overwrites an encoded session cookie where it stands decoded, and leaves text that only resembles it', () => {
  const redactor = createRedactor([]);
  redactor.addCookies([{ name: 'sid', value: 's%3Aabc123%2Bdef%2F4' }]);
  expect(redactor.text('s:abc123+def\\/4 s:abc123+def/5')).toBe(`${'x'.repeat(15)} s:abc123+def/5`);
});

it('leaves no trace of a secret in Base64, wherever it begins and however the text is written', () => {
  const ways = [
    (bytes) => bytes.toString('base64'),
    (bytes) => bytes.toString('base64url'),
    (bytes) => encodeURIComponent(bytes.toString('base64')),
    (bytes) => bytes.toString('base64').replaceAll('/', '\\/'),
    (bytes) => bytes.toString('base64').replace(/.{64}/g, '$&\r\n'),
  ];
  const around = fc.string({ maxLength: 80 });
  const secrets = fc.stringMatching(/^[!-$&-~é]{12,90}$/);
  const property = fc.property(secrets, around, around, fc.constantFrom(...ways), (secret, before, after, write) => {
    const written = write(Buffer.from(before + secret + after));
    const left = createRedactor([secret]).text(written);
    expect(left).toHaveLength(written.length);
    expect(left).toContain('x'.repeat(Math.floor((secret.length * 4) / 3) - 1));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

it('knows every secret that a job sends, and takes no ordinary word for one', () => {
  const { job } = parseJob(
    {
      seeds: 'https://staging.example/',
      fetch: {
        proxy: 'http://me:pr%40xy-word@proxy.example',
        auth: [
          { origin: 'https://staging.example', username: 'reader', password: 'staging' },
          { origin: 'https://b.example', username: 'reader', password: 'open sesame' },
        ],
        headers: {
          Authorization: 'Bearer letmein',
          'X-Preview': 'k3y-of-the-preview',
          Cookie: 'lang=english; sid=0123456789abcdef',
          'Accept-Language': 'en-GB,en;q=0.9',
          'X-Country': 'Switzerland',
        },
      },
    },
    { name: 'a', folder: '.' },
  );
  const { text } = createRedactor(secretsOf(job));
  const secrets = ['pr@xy-word', btoa('me:pr@xy-word'), 'reader:staging', btoa('reader:staging'), 'open sesame'];
  for (const secret of [...secrets, 'letmein', 'k3y-of-the-preview', '0123456789abcdef'])
    expect(text(secret)).toBe('x'.repeat(secret.length));
  const ordinary = 'reader of staging.example, Bearer english en-GB,en;q=0.9 Switzerland';
  expect(text(ordinary)).toBe(ordinary);
});

it('takes a `${NAME}` in a plain seed for a secret to fill in', () => {
  const seeds = ['https://a.example/list?key=${LIST_KEY}', 'https://a.example/'];
  expect(seeds.map(templateOfSeed)).toEqual([{ secrets: ['LIST_KEY'] }, undefined]);
  expect(requestSecretsOf({ seeds, valves: [] })).toEqual(['LIST_KEY']);
});

it('tells the tokens that a text hands out from cursors, placeholders and code', () => {
  const key = '4f9a1c07be52d8e3a6';
  const handedOut = [
    `{"access_token": "${key}"}`,
    `state = {accessToken:'${key}'}`,
    `data-page="{&quot;authToken&quot;:&quot;${key}&quot;}"`,
    `<link href="/activity.atom?user=7&amp;key=${key}">`,
    `config = {apiKey:"${key}"}`,
    `<meta name="api-token" content="${key}">`,
    `<input value=${key} readonly id="user[api_key]">`,
  ];
  for (const text of handedOut) expect(tokensInText(text)).toEqual([key]);
  expect(tokensInText(`{"token":"${key}"}`, 'https://a.example/api/session')).toEqual([key]);
  const others = `{"token":"${key}","nextPageToken":"${key}","csrf_token":"${key}","access_token":"YOUR_ACCESS_TOKEN_HERE"}
    accessToken=this.oauth2Client.token; authToken=readOauth2TokenFromStore()
    <meta name="csrf-token" content="${key}"> <img src="/map.png?apikey=${key}">`;
  expect(tokensInText(others, 'https://a.example/api/items')).toEqual([]);
});
