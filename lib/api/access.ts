/** Who may call the HTTP API and MCP. */
import { hash, timingSafeEqual } from 'node:crypto';

const LOOPBACK_HOST = /^(?:127(?:\.\d{1,3}){3}|localhost|\[::1\])(?::\d+)?$/i;

export const isLoopbackHost = (host: string): boolean => LOOPBACK_HOST.test(host);

/** It takes as long whatever the two have in common. */
export const isSame = (a: string, b: string): boolean =>
  timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));

export const bearsToken = (authorization: string | undefined, token: string): boolean =>
  isSame(authorization?.replace(/^bearer +/i, 'Bearer ') ?? '', `Bearer ${token}`);

/** No site's page has any business here, not even one that has pointed its name at this machine. */
export const isFromSite = (origin: string | undefined): boolean =>
  origin === 'null' || (/^https?:/i.test(origin ?? '') && !isLoopbackHost(URL.parse(origin!)?.host ?? ''));
