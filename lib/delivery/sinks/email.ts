/** Plain-text mail by SMTP. */
import { codeOf, messageOf } from '../../errors.ts';
import { expandSecrets } from '../../job/secrets.ts';
import type { SinkConfig } from '../../job/sink-schema.ts';
import { fingerprint } from '../../pipeline/changes/identity.ts';
import { BatchRefused } from './errors.ts';
import type { OpenSink, SinkContext } from './sink.ts';

type Email = Extract<SinkConfig, { type: 'email' }>;

/** A waiting message must fit in one item of the store, escaped as JSON. */
const MOST_BYTES = 150_000;

function transportOptions({ smtp, username, password, timeout }: Email) {
  const url = URL.parse(expandSecrets(smtp));
  if (!url?.hostname || !/^smtps?:$/.test(url.protocol))
    throw new Error(
      'Its smtp is no smtp:// or smtps:// URL. A login with special characters goes in "username" and "password".',
    );
  const user = username === undefined ? decodeURIComponent(url.username) : expandSecrets(username);
  const pass = password === undefined ? decodeURIComponent(url.password) : expandSecrets(password);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  // Nothing leaves the machine, and a relay there seldom has a certificate that anyone has signed.
  const isLoopback = /^(localhost|127\.\d+\.\d+\.\d+|::1)$/i.test(host);
  const secure = url.protocol === 'smtps:';
  return {
    host,
    port: Number(url.port) || (secure ? 465 : 587),
    secure,
    auth: user ? { user, pass } : undefined,
    requireTLS: user !== '' && !isLoopback,
    tls: { rejectUnauthorized: !isLoopback },
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    socketTimeout: timeout,
  };
}

const isFinal = (error: unknown): boolean => ((error as { responseCode?: number }).responseCode ?? 0) >= 500;

function errorOf(cause: unknown): Error {
  const message = `The mail server did not take the message (${messageOf(cause)}).`;
  return new (codeOf(cause) === 'EMESSAGE' && isFinal(cause) ? BatchRefused : Error)(message, { cause });
}

/** Sends the mail to those of its recipients, and returns the ones that were refused. */
type SendTo = (recipients: string[]) => Promise<string[]>;

/** Some servers, such as Amazon SES in its sandbox, refuse the whole mail for one recipient. Each is then sent its own. */
async function sendToAll(send: SendTo, recipients: string[]): Promise<string[]> {
  try {
    return await send(recipients);
  } catch (error) {
    if (!(error instanceof BatchRefused) || recipients.length === 1) throw error;
    const refused: string[] = [];
    for (const recipient of recipients) {
      await send([recipient]).catch((fault: Error) =>
        isFinal(fault.cause) ? refused.push(recipient) : Promise.reject(fault),
      );
    }
    if (refused.length === recipients.length) throw error;
    return refused;
  }
}

export const openEmail = (config: Email, warn: SinkContext['warn']): OpenSink => ({
  digest: { bytes: MOST_BYTES, messages: 1, escape: (text) => text, link: (url) => url },
  async deliver({ id, job, message }) {
    const transport = (await import('nodemailer')).createTransport(transportOptions(config));
    const mail = {
      from: expandSecrets(config.from),
      to: config.to.map(expandSecrets),
      subject: message!.title,
      text: `${message!.text}\n`,
      // Mailboxes drop a repeat that has the same id, unless the server gives it another, as Amazon SES does.
      messageId: `<${fingerprint(`${job} ${id}`)}@gossamer.invalid>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    };
    const send: SendTo = (to) =>
      transport.sendMail({ ...mail, envelope: { from: mail.from, to } }).then(
        ({ rejected = [] }) => rejected,
        (error: unknown) => Promise.reject(errorOf(error)),
      );
    const rejected = await sendToAll(send, mail.to);
    if (rejected.length > 0)
      await warn(`The mail server refused ${rejected.join(', ')}. The other recipients got the message.`);
  },
  close: async () => undefined,
});
