/** Slack, Discord and ntfy, which each take a message as one POST. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expandSecrets } from '../../job/secrets.ts';
import type { SinkConfig } from '../../job/sink-schema.ts';
import type { DigestFormat, Message } from '../digest/messages.ts';
import { type RateLimit, reserve } from './pace.ts';
import { type Endpoint, type Payload, post } from './post.ts';
import type { OpenSink } from './sink.ts';

type Chat = Extract<SinkConfig, { type: 'slack' | 'discord' | 'ntfy' }>;

interface ChatService extends DigestFormat {
  label: string;
  payloadOf(message: Message): Payload;
  /** Where to post, given the URL that the service hands out. */
  target?: Endpoint['target'];
  /** Counts all that one sender posts to a server, whatever the channel. */
  limit?: RateLimit;
}

/** Slack's limit for a webhook, which is within the others' too. */
const BETWEEN_MESSAGES = 1000;
const MOST_MESSAGES = 10;
/** A job's name has up to 100 characters, and each may need an escape. */
const ROOM_FOR_TITLE = 280;
const SUPPRESS_EMBEDS = 4;

const json = (content: object): Payload => ({
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(content),
});
const asItIs = (text: string): string => text;
const forSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const forDiscord = (text: string): string => text.replace(/[\\*_~`|[\]<>]|^[#-]/gm, '\\$&');

/** An older API may give Retry-After in milliseconds. Without `wait`, a message that was not saved is no error. */
function discordTarget(given: URL): URL {
  const url = new URL(given);
  url.pathname = url.pathname.replace(/\/api\/(?:v\d\/)?webhooks\//, '/api/v10/webhooks/');
  url.searchParams.set('wait', 'true');
  return url;
}

const SERVICES: Record<Chat['type'], ChatService> = {
  slack: {
    label: 'Slack',
    bytes: 4000 - ROOM_FOR_TITLE,
    messages: MOST_MESSAGES,
    escape: forSlack,
    link: forSlack,
    payloadOf: ({ title, text }) =>
      json({ text: `${title}\n\n${text}`, mrkdwn: false, unfurl_links: false, unfurl_media: false }),
  },
  discord: {
    label: 'Discord',
    bytes: 2000 - ROOM_FOR_TITLE,
    messages: MOST_MESSAGES,
    target: discordTarget,
    escape: forDiscord,
    link: (url) => `<${url}>`,
    payloadOf: ({ title, text }) =>
      json({ content: `${forDiscord(title)}\n\n${text}`, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS }),
  },
  ntfy: {
    label: 'ntfy',
    // It turns a longer message into an attachment.
    bytes: 4000,
    messages: MOST_MESSAGES,
    limit: { burst: 60, every: 5000 },
    escape: asItIs,
    link: asItIs,
    payloadOf: ({ title, text }) => ({ headers: { 'content-type': 'text/plain; charset=utf-8', title }, body: text }),
  },
};

/** When the latest post ends, by URL, since several sinks and jobs may share a channel. */
const lastPosts = new Map<string, Promise<number>>();

const restedAt = new Map<string | undefined, number>();

function waitFor({ limit }: ChatService, url: string): number {
  if (!limit) return 0;
  const server = URL.parse(expandSecrets(url))?.origin;
  const reserved = reserve(limit, restedAt.get(server) ?? 0, performance.now());
  restedAt.set(server, reserved.restedAt);
  return reserved.wait;
}

export function openChat(config: Chat): OpenSink {
  const service = SERVICES[config.type];
  const { label, target, limit } = service;
  const closing = new AbortController();
  const { signal } = closing;
  return {
    digest: service,
    async deliver({ message }) {
      const posted = Promise.resolve(lastPosts.get(config.url)).then(async (last = -Infinity) => {
        await sleep(Math.max(waitFor(service, config.url), last + BETWEEN_MESSAGES - performance.now()), undefined, {
          signal,
        });
        await post(
          { ...config, label, target, signal, retryWaits: [limit?.every ?? BETWEEN_MESSAGES] },
          service.payloadOf(message!),
        );
      });
      const now = (): number => performance.now();
      lastPosts.set(config.url, posted.then(now, now));
      await posted;
    },
    close: async () => closing.abort(),
  };
}
