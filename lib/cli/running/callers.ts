/** What `serve` and `mcp` share: the owner's terms for callers. */
import type { CallerPolicy } from '../../operations/callers/callers.ts';
import { contact, milliseconds } from '../../job/values.ts';
import type { Flags } from '../command.ts';
import { valueOf } from './definition.ts';

export type CallerFlags = Flags & { allowPrivate?: boolean; contact?: string; delay?: string };

export const policyOf = (flags: CallerFlags): CallerPolicy => ({
  allowPrivate: flags.allowPrivate,
  contact: valueOf(flags, 'contact', contact),
  delay: valueOf(flags, 'delay', milliseconds),
});
