/** The checks on what comes out of a user's module. */
import * as z from 'zod';
import { checkBody, writtenRequest } from '../../job/request-schema.ts';
import { templateOf, withoutSecrets, type WrittenRequest } from '../../job/request.ts';
import type { Link } from '../valve-types.ts';
import type { Extracted, Fields } from '../records.ts';

const fields = z
  .record(z.string(), z.unknown())
  .transform((all) => Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null)) as Fields);

const verdict = z.strictObject({
  drop: z.string().optional(),
  links: z
    .array(
      z.union([
        z.string(),
        z.object({ ...writtenRequest, hop: z.enum(['L', 'E']).default('L') }).superRefine(checkBody),
      ]),
    )
    .optional(),
  records: z
    .array(z.object({ type: z.string(), fields, sources: z.record(z.string(), z.string()).optional() }))
    .optional(),
  notes: z.array(z.string()).optional(),
});

function checked<T>(schema: z.ZodType<T>, answer: unknown, expected: string): T {
  const { data, error } = schema.safeParse(answer);
  if (!error) return data;
  const { path, message } = error.issues[0]!;
  throw new Error(`it must return ${expected} (${[...path, message].join(': ')})`);
}

export function readFound(answer: unknown, defaultType: string): Extracted[] {
  return checked(z.array(fields), [answer ?? []].flat(), 'an object of fields, a list of them or nothing').map(
    (all) => {
      const { type, ...rest } = all;
      return typeof type === 'string' ? { type, fields: rest } : { type: defaultType, fields: all };
    },
  );
}

/** `secrets` are the names of those that the valve was given. */
export function readVerdict(
  answer: unknown,
  base: string,
  secrets: string[],
): { drop?: string; links?: Link[]; records?: Extracted[]; notes?: string[] } {
  const { links, ...rest } = checked(verdict, answer ?? {}, 'nothing, or an object with drop, links, records or notes');
  const absolute = links?.flatMap((entry) => {
    const written: WrittenRequest & Link = typeof entry === 'string' ? { url: entry, hop: 'L' } : entry;
    const { value: link, names } =
      secrets.length > 0 ? withoutSecrets(written, secrets) : { value: written, names: [] };
    const [url, request] = [URL.parse(link.url, base), templateOf(link, names)];
    return url && /^https?:$/.test(url.protocol) ? [{ url: url.href, hop: link.hop, ...(request && { request }) }] : [];
  });
  return { ...rest, links: absolute };
}
