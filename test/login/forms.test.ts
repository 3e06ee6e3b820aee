import { describe, expect, it } from 'vitest';
import { createJar, mergeCookies, withPinned } from '../../lib/fetch/cookies.ts';
import { parseCookieFile } from '../../lib/login/cookie-file.ts';
import { submissionOf } from '../../lib/login/form.ts';
import { Document } from '../../lib/document/document.ts';
import { headOf } from '../pipeline/links/page.ts';

const URL = 'https://a.example/in?x=1';
const submit = (html, login) =>
  submissionOf(new Document({ url: URL, head: headOf('text/html'), body: Buffer.from(html) }), {
    url: URL,
    fields: { u: 'é', p: 'a b' },
    ...login,
  });
const FIELDS = '<input name=u><input name=p type=PASSWORD>';

describe('a login form', () => {
  it('is told from one that registers, and sent as a browser sends it', async () => {
    const { url, body } = await submit(
      `<form method=post action=/join>${FIELDS}<input name=p2 type=password></form>
      <form method=post id=f>${FIELDS}<input name=off disabled value=1><input type=checkbox name=c checked><input type=checkbox name=d>
      <input type=checkbox name=stay value=yes><select name=s><option>a<option selected value=b>B</select>
      <input type=radio name=r value=1><input type=radio name=r value=2 checked>
      <input type=submit name=go value=In><input type=submit name=forgot value=1></form><input form=f type=hidden name=t value="&amp;">`,
      { fields: { u: 'é', p: 'a b', stay: 'true' } },
    );
    expect([url, body.toString()]).toEqual([URL, 'u=%C3%A9&p=a+b&c=on&stay=yes&s=b&r=2&go=In&t=%26']);
  });

  it('may be multipart, and have its fields named by their ids', async () => {
    const html =
      '<form method=post enctype=multipart/form-data><input id=u name=ctl0><input name=p type=password></form>';
    const { body, headers } = await submit(html);
    expect([...(await new Response(body, { headers }).formData())]).toEqual([
      ['ctl0', 'é'],
      ['p', 'a b'],
    ]);
  });

  it.for([
    ['<p>Loading', /has no form with a password field.*render/],
    [
      '<form method=post><input name=email><input name=p type=password></form>',
      /no field "u"\. Its fields are: email, p\./,
    ],
    [`<form>${FIELDS}</form>`, /is not posted/],
    [`<form method=post action="http://a.example/">${FIELDS}</form>`, /unencrypted/],
  ])('such as %s is refused with its cause', ([html, message]) => expect(submit(html)).rejects.toThrow(message));
});

describe('a cookie file', () => {
  const expected = [
    { name: 'a', value: 'x y', domain: 'a.example', path: '/', shared: true, secure: true, expires: 2e12 },
    { name: 'b', value: '', domain: 'w.a.example', path: '/p' },
  ];
  const exported = [
    { name: 'a', value: 'x y', domain: '.a.example', path: '/', secure: true, expires: 2e9 },
    { name: 'b', value: '', domain: 'w.a.example', path: '/p', expires: -1 },
  ];

  it.for([
    [
      'Netscape',
      '# a comment\n\n#HttpOnly_.a.example\tTRUE\t/\tTRUE\t2000000000\ta\tx y\nw.a.example\tFALSE\t/p\tFALSE\t0\tb\t\n',
    ],
    ['Netscape with spaces', '.A.example  true  /  true  2000000000  a  x y\nw.a.example  false  /p  false  0  b'],
    ['Playwright', JSON.stringify({ cookies: exported, origins: [] })],
    ["an extension's list", JSON.stringify(exported)],
  ])('reads alike as %s', ([, text]) => expect(parseCookieFile(text, 'c').cookies).toEqual(expected));

  it('keeps a name that has a space or is empty, and sends both as a browser does', () => {
    const lines = ['my name\tone', '\ttwo', 'bare\t'].map((rest) => `a.example\tFALSE\t/\tFALSE\t0\t${rest}`);
    expect(createJar(parseCookieFile(lines.join('\r\n'), 'c').cookies).header(URL, 0)).toBe('my name=one; two; bare=');
  });

  it.for([
    'b.example\tFALSE\tbroken\nb.example\tFALSE\t/\tFALSE\t0\tn\t\x01\na.example\tFALSE\t/\tFALSE\t0\tsid\t1',
    JSON.stringify([
      { domain: '.b.example', value: null },
      { domain: 'a.example', name: 'sid', value: '1' },
    ]),
  ])("is not refused for another site's cookie: %#", (text) => {
    const { cookies } = parseCookieFile(text, 'c', (domain) => domain === 'a.example');
    expect(cookies).toEqual([{ name: 'sid', value: '1', domain: 'a.example', path: '/' }]);
  });

  it('gives text beyond ASCII as the bytes that a browser sends', () => {
    const [{ value }] = parseCookieFile('a.example\tFALSE\t/\tFALSE\t0\tcity\tKöln 東京', 'c').cookies;
    expect(Buffer.from(value, 'latin1').toString()).toBe('Köln 東京');
  });

  it.for([
    ['[{"name": "a", "value": "secret\\n", "domain": "a.example"}]', /a cookie of a.example holds a control character/],
    ['a.example\tFALSE\t/\tFALSE\tnever\tsid\tsecret', /line 1 is not a cookie/],
    ['sid=secret; a=b', /line 1 is not a cookie/],
    ['{"cookies": [{"name": "secret', /JSON is damaged/],
    ['[{"name": "a", "value": "secret"}]', /cookies\.0\.domain/],
  ])('such as %s is refused, and not shown', ([text, message]) => {
    expect(() => parseCookieFile(text, 'c')).toThrow(message);
    expect(() => parseCookieFile(text, 'c')).not.toThrow(/secret/);
  });
});

it("merges two fetchers' cookies, and lets a new login win over a late answer to the old one", () => {
  const cookie = (name, value) => ({ name, value, domain: 'a.example', path: '/' });
  const base = withPinned([cookie('gone', '1')], 'login', [cookie('sid', 'same')], 1);
  const own = createJar(base);
  own.accept(URL, ['sid=; Max-Age=0', 'mine=1', 'gone=; Max-Age=0'], 0);
  const theirs = withPinned([...base, cookie('theirs', '1')], 'login', [cookie('sid', 'same')], 2);
  expect(createJar(mergeCookies(base, own.save(), theirs)).header(URL, 0)).toBe('mine=1; theirs=1; sid=same');
});
