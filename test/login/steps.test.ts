import { text as bodyOf } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { cookiesIn, withCookies } from '../../lib/browser/parts/cookie-store.ts';
import { createJar } from '../../lib/fetch/cookies.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { logIn } from '../../lib/login/log-in.ts';
import { app, clientFor, json } from '../browser/rendering.ts';
import { KINDS } from '../support/backends.ts';
import { itWithBrowser } from '../support/browser.ts';
import { BRISK, scratch, useCli } from '../support/cli.ts';
import { redirect, startSite } from '../support/sites.ts';

describe('a login that asks for the name and the password on two pages', () => {
  async function tryLogin(fields, method = 'post') {
    const posts = [];
    const first = `<form action="/search"><input name=q></form><form method=${method} action="/name"><input name=user>
      <input type=password name=decoy hidden><button>Next</button></form>`;
    const second =
      '<form method=post action="/password"><input type=hidden name=user value=ann><input type=password name=pass></form>';
    const site = await startSite({
      '/login': first,
      '/home': '<a href="/logout">Leave</a>',
      '*': async ({ path, response }) => {
        posts.push(path.split('?')[1] ?? (await bodyOf(response.req)));
        const { user, pass } = Object.fromEntries(new URLSearchParams(posts.at(-1)));
        if (path.startsWith('/name')) return user === 'ann' ? second : first;
        return pass === 'sesame' ? redirect('/home', 303) : second;
      },
    });
    const client = clientFor(jobSchema.parse({}));
    const landing = logIn(
      withCookies(client.fetch, cookiesIn(createJar())),
      { url: `${site.url}login`, fields },
      site.url,
    );
    return [
      await landing
        .then(
          ({ isProven }) => isProven,
          ({ message }) => message,
        )
        .finally(client.close),
      posts,
    ];
  }

  it.each(['post', 'get'])('gives each its own, where the first is sent by %s', async (method) =>
    expect(await tryLogin({ user: 'ann', pass: 'sesame' }, method)).toEqual([
      true,
      ['user=ann&decoy=', 'user=ann&pass=sesame'],
    ]),
  );

  it('sends no password for a name that is refused, and a wrong one once', async () => {
    expect(await tryLogin({ user: 'bob', pass: 'sesame' })).toEqual([
      expect.stringMatching(/no password after user/),
      ['user=bob&decoy='],
    ]);
    const [message, posts] = await tryLogin({ user: 'ann', pass: 'wrong' });
    expect([message, posts.length]).toEqual([expect.stringMatching(/showed the form again/), 2]);
  });
});

describe.each(KINDS)('on %s', (kind) => {
  const cli = useCli(kind, { pace: BRISK, context: { browser: 'true' } });
  const TOKEN = 'b7f1c9d2e4a6083b5d7f9e1c';

  itWithBrowser('crawls an app that logs in by steps, and whose token in sessionStorage runs out', async () => {
    let logins = 0;
    const page = app(`const menu = '<button>Log out</button>';
      fetch('/api' + location.pathname, { headers: { authorization: 'Bearer ' + sessionStorage.pass } })
      .then(async (answer) => (answer.ok ? show(menu + (await answer.json())) : location.assign('/login')))`);
    const site = await startSite({
      '/login': app(
        `next.onclick = () => ((first.hidden = true), (second.hidden = false));
        enter.onclick = async () => {
          sessionStorage.pass = await (await fetch('/session', { method: 'POST', body: user.value + pass.value })).json();
          location.assign('/');
        }`,
        `<form onsubmit="return false"><div id="first"><input id="user"><button id="next">Next</button></div>
        <div id="second" hidden><input type="password" id="pass"><button id="enter">Enter</button></div></form>`,
      ),
      '/session': async ({ response }) => json((await bodyOf(response.req)) === 'annsesame' && TOKEN + ++logins),
      '*': ({ path, headers }) => {
        if (!path.startsWith('/api')) return page;
        const text = `<p>Minutes of ${path}, for ${TOKEN + logins}</p><a href="/may">May</a>`;
        const hasRunOut = path === '/api/may' && logins === 1;
        return headers.authorization === `Bearer ${TOKEN + logins}` && !hasRunOut ? json(text) : { status: 401 };
      },
    });
    const job = {
      seeds: site.url,
      render: 'always',
      login: { url: `${site.url}login`, fields: { user: 'ann', pass: 'sesame' } },
    };
    await cli.crawl('app', scratch({ 'job.json': job })('job.json'));
    expect((await cli.ok('get', 'app', `${site.url}may`)).stdout).toContain('Minutes of /api/may');
    expect(logins).toBe(2);
    expect(gunzipSync((await cli.ok('export', 'app', '--format', 'warc')).bytes).toString()).not.toContain(TOKEN);
  });
});
