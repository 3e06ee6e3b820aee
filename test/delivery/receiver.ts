import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

/** A webhook's other end. It returns the statuses in turn, then with its `status`. A status of 0 is silence, and a pair is a status with its Retry-After. */
export async function receiver(...statuses) {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const [status, wait] = [statuses.shift() ?? hook.judge(body) ?? hook.status].flat();
    hook.requests.push({ headers: request.headers, body, status, at: Date.now() });
    if (status) response.writeHead(status, { location: '/elsewhere', ...(wait && { 'retry-after': wait }) }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const hook = {
    url: `http://127.0.0.1:${server.address().port}/hook`,
    status: 200,
    /** A status for a body, in place of `status`. */
    judge: (_body) => undefined,
    requests: [],
    /** The changes that it has accepted. */
    changes: () => hook.requests.flatMap(({ body, status }) => (status === 200 ? JSON.parse(body).changes : [])),
  };
  return hook;
}

/** A real SMTP server, which offers STARTTLS and wants a login. It refuses addresses that begin with `nobody`, and a whole mail for one that begins with `unverified`. */
export async function mailbox() {
  const mails = [];
  const server = new SMTPServer({
    logger: false,
    disableReverseLookup: true,
    closeTimeout: 10,
    onAuth: ({ username, password }, _, done) =>
      password === 'p/w+d' ? done(null, { user: username }) : done(new Error('Wrong password')),
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody') ? new Error('No such user') : undefined),
    onData: (stream, { envelope }, done) =>
      void simpleParser(stream).then((mail) => {
        if (envelope.rcptTo.some(({ address }) => address.startsWith('unverified')))
          return done(Object.assign(new Error('Message rejected: an address is not verified'), { responseCode: 554 }));
        mails.push(Object.assign(mail, { recipients: envelope.rcptTo.map(({ address }) => address) }));
        done();
      }),
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const smtp = `smtp://127.0.0.1:${server.server.address().port}`;
  const sink = {
    type: 'email',
    smtp,
    username: 'me',
    password: 'p/w+d',
    from: 'watch@shop.example',
    to: 'me@home.example',
  };
  return { mails, sink };
}
