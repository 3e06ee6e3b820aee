/** The likely fix for a key that the schema does not know. */
import { closest, plain } from './closest.ts';
import { jobJsonSchema, type JsonSchema } from './json-schema.ts';
import { isMapping, valueAt, type Path } from './problem.ts';

/** The schema is recursive, so the search for keys must stop somewhere. */
const DEEPEST_KEY = 6;

let cachedKeys: string[][] | undefined;

/** Advice on `key`, which was found in the mapping at `path`. */
export function adviceOnKey(path: Path, key: string): string {
  const here = path.filter((step) => typeof step === 'string');
  const all = (cachedKeys ??= knownKeys());
  const siblings = [...new Set(all.filter((known) => isChildOf(known, here)).map((known) => known.at(-1)!))];
  const named = (word: string) => all.filter((known) => plain(known.at(-1)!) === word && !isChildOf(known, here));

  const spelling = siblings.find((sibling) => plain(sibling) === plain(key));
  if (spelling) return spelling === key ? 'It does not go with the other keys here.' : `Did you mean "${spelling}"?`;
  const [elsewhere] = named(plain(key));
  const near = closest(key, siblings);
  if (near && (!elsewhere || plain(near).startsWith(plain(key)))) return `Did you mean "${near}"?`;
  if (elsewhere) return `It belongs ${placeOf(elsewhere)}.`;

  // `maxPages` for `limits.pages`, as the flag is spelled, or a dotted path for a nested key.
  const [meant] = [
    ...named(plain(key).replace(/^max/, '')),
    ...all.filter((known) => plain(known.join()) === plain(key)),
  ];
  if (meant) return `Did you mean "${meant.at(-1)}" ${placeOf(meant)}?`;
  return siblings.length > 0 ? `The keys here are ${siblings.join(', ')}.` : 'Remove it.';
}

const placeOf = (known: string[]): string =>
  known.length === 1 ? 'at the top level' : `under "${known.slice(0, -1).join('.')}"`;

const isChildOf = (known: string[], parent: string[]): boolean =>
  known.length === parent.length + 1 && parent.every((step, index) => known[index] === step || known[index] === '*');

/** The path of every key in the schema, shallow ones first, with `*` for a name of the user's choice. */
function knownKeys(): string[][] {
  const root = jobJsonSchema();
  function keysOf(schema: unknown, path: string[]): string[][] {
    if (!isMapping(schema) || path.length > DEEPEST_KEY) return [];
    const {
      $ref,
      properties = {},
      additionalProperties,
      items,
      anyOf = [],
      oneOf = [],
      allOf = [],
    } = schema as JsonSchema;
    const referred = $ref && valueAt(root, $ref.split('/').slice(1));
    return [
      ...Object.entries(properties).flatMap(([key, value]) => [[...path, key], ...keysOf(value, [...path, key])]),
      ...keysOf(additionalProperties, [...path, '*']),
      ...[referred, items, ...anyOf, ...oneOf, ...allOf].flatMap((part) => keysOf(part, path)),
    ];
  }
  return keysOf(root, [])
    .filter(([key]) => key !== '$schema')
    .sort((a, b) => a.length - b.length);
}
