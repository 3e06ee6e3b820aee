/** Which of the records that arrived on a page are those that left another. */
import { groupBy } from '../../collections.ts';
import type { Presence } from './survey.ts';

export type Move = [from: Presence, to: Presence];

const hasGone = ({ role }: Presence): boolean => role !== 'arrived' && role !== 'stayed';

/** A key that different records share, such as a size, says nothing. */
function isOneRecord(group: Presence[]): boolean {
  const [{ name }] = group as [Presence];
  if (name && group.every((presence) => presence.name === name)) return true;
  return group.length === 2;
}

function movesIn(group: Presence[], mayLeave: (presence: Presence) => boolean): Move[] {
  if (!isOneRecord(group)) return [];
  const sources = group.filter(mayLeave).sort((a, b) => Number(b.role === 'left') - Number(a.role === 'left'));
  return group
    .filter(({ role }) => role === 'arrived')
    .flatMap((to, at): Move[] => (sources[at] ? [[sources[at], to]] : []));
}

/** A record that comes back is compared with what it was when it last went. */
export function returnOf(group: Presence[]): Move | undefined {
  const [to, ...others] = group.filter(({ role }) => role === 'arrived');
  const from = group.find(({ role }) => role === 'departed');
  return from && to && others.length === 0 ? [from, to] : undefined;
}

/** Takes all the presences of one identity. A record is looked for in its own list first, since it may be in several. */
export function movesOf(group: Presence[]): Move[] {
  const withinLists = [...groupBy(group, ({ page }) => page.list).values()].flatMap((own) => movesIn(own, hasGone));
  const paired = new Set(withinLists.flat());
  const rest = group.map((presence): Presence => (paired.has(presence) ? { ...presence, role: 'stayed' } : presence));
  return [...withinLists, ...movesIn(rest, (presence) => hasGone(presence) && presence.role !== 'trusted')];
}
