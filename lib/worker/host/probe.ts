/** Tells a host that is down from one with some broken URLs, and gives up on it when its patience is spent. */
import type { Entry } from '../../archive/outcome.ts';
import type { Head } from '../../fetch/exchange.ts';
import { formatDuration } from '../../job/units.ts';
import { type Reply, request } from './request.ts';
import { isRetryableStatus } from './classify.ts';
import { pageToProbe } from './health.ts';
import { checkRobots, GIVEN_UP_FOR, type RobotsDecision, schemeOf } from './robots.ts';
import type { OpenHost } from './host.ts';

/** The head says all that a probe wants to know. */
const PROBE = {
  headers: { range: 'bytes=0-0' },
  screen: ({ status }: Head) => (isRetryableStatus(status) ? undefined : 'a probe reads no body'),
};

/** The host's other URLs then fail without a request, as they do when its robots.txt is unreachable. */
export function giveUpIfOutOfPatience({ facts }: OpenHost, page: Entry, { blame, classification, at }: Reply): void {
  if (blame !== 'out-of-patience' || !facts.isDown) return;
  const reason = `the host stayed down for ${formatDuration(facts.downMs ?? 0)}: ${classification.reason}`;
  facts.robots[schemeOf(page)] = { is: 'unreachable', until: at + GIVEN_UP_FOR, code: classification.code, reason };
}

/** Whether a URL may be fetched now: its host is up, and robots.txt allows it. */
export async function checkHost(host: OpenHost, page: Entry): Promise<RobotsDecision> {
  for (;;) {
    const decision = await checkRobots(host, page);
    const url = pageToProbe(host.facts);
    if (decision !== 'allowed' || url === undefined) return decision;
    const reply = await request(host, { ...PROBE, url }, { purpose: 'probe' });
    if (!reply) return 'later';
    giveUpIfOutOfPatience(host, page, reply);
  }
}
