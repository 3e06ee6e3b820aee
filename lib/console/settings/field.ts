/** One input of a form, and how it reads and changes a job as it is written. */
import { badJob, isMapping, type Path, type Problem, valueAt } from '../../job/problem.ts';
import { parseDuration, parseSize } from '../../job/units.ts';
import type { Written } from '../../operations/settings/index.ts';
import { LABELS } from '../views/page-words.ts';

export interface Field {
  name: string;
  label: string;
  hint?: string;
  /** What holds if it is left empty. */
  placeholder?: string;
  input: 'text' | 'number' | 'password' | 'lines' | 'check' | 'select';
  /** A select's values with their labels. A text may have them as suggestions. */
  options?: Record<string, string>;
  /** As the form shows it. A box that is ticked has `on`. */
  value: string;
  /** Problems at or under this path are shown beside it. */
  path: Path;
  isFixed?: boolean;
  /** Is called only if the text differs from `value`. Returns what is wrong with it. */
  write(text: string): string | void;
}

/** Fields that belong together. `finish` runs once all of a form's fields have been written. */
export interface Group {
  title?: string;
  /** A class by which the style shows or hides it. */
  kind?: string;
  fields: Field[];
  finish?(): void;
}

type Looks = Partial<Pick<Field, 'name' | 'label' | 'hint' | 'placeholder' | 'options' | 'input'>>;

/** The key for which a word may stand, as in `scope: host`. */
const CHIEF_KEYS: Record<string, string> = { scope: 'mode', render: 'when' };

export const listAt = (written: unknown, path: Path): unknown[] => [valueAt(written, path) ?? []].flat();

function spelledOut(key: string, value: unknown): unknown {
  if (!(key in CHIEF_KEYS) || isMapping(value) || value === undefined || value === null) return value;
  return { [CHIEF_KEYS[key]!]: typeof value === 'boolean' ? (value ? 'always' : 'never') : value };
}

export const readAt = (written: Written, [key, ...rest]: Path): unknown =>
  valueAt(spelledOut(String(key), written[String(key)]), rest) ?? undefined;

/** Without a value the key goes, and so does a section that is then empty. */
export function writeAt(owner: Written, [step, ...rest]: Path, value: unknown): void {
  const key = String(step);
  let next = value;
  if (rest.length > 0) {
    const given = spelledOut(key, owner[key]);
    const inner = isMapping(given) ? given : {};
    writeAt(inner, rest, value);
    next = Object.keys(inner).length > 0 ? inner : undefined;
  }
  if (next === undefined) delete owner[key];
  else Object.defineProperty(owner, key, { value: next, enumerable: true, writable: true, configurable: true });
}

export const textOf = (value: unknown): string =>
  value === undefined || value === null ? '' : typeof value === 'string' ? value : JSON.stringify(value);

/** `19,5` is a number too. `1,500` is not, since it may be either of two. */
export function numberIn(text: string): number | undefined {
  const isNumber = /^(?:\d*[.,])?\d+$/.test(text) && !/^[1-9]\d{0,2},\d{3}$/.test(text);
  return isNumber ? Number(text.replace(',', '.')) : undefined;
}

/** Each takes the keys of a value, joined by dots. `usual` is what holds where the job says nothing. */
interface FieldMakers extends Record<
  'text' | 'lines' | 'number' | 'megabytes',
  (keys: string, looks?: Looks) => Field
> {
  time: (keys: string, unit: 's' | 'm', looks: Looks) => Field;
  check: (keys: string, usual: boolean, looks?: Looks) => Field;
  select: (keys: string, options: Record<string, string>, usual: string, looks?: Looks) => Field;
}

/** Makes the fields of a job, or of the part of it that lies at `base`. */
export function fieldsOf(owner: Written, base: Path = []): FieldMakers {
  function field(
    keys: string,
    looks: Looks,
    value: (given: unknown) => string,
    write: (text: string, set: (value: unknown) => void) => string | void,
  ): Field {
    const [own, path] = [keys.split('.'), [...base, ...keys.split('.')]];
    return {
      name: path.join('.'),
      label: LABELS[keys as keyof typeof LABELS],
      input: 'text',
      path,
      ...looks,
      value: value(readAt(owner, own)),
      write: (text) => write(text, (value) => writeAt(owner, own, value)),
    };
  }

  const text = (keys: string, looks: Looks = {}): Field =>
    field(keys, looks, textOf, (text, set) => set(text || undefined));

  /** A bare number is in the unit that the label names. Another unit may be typed after it. */
  const measure = (keys: string, looks: Looks, unit: string, parse: (text: string) => number | undefined): Field =>
    field(
      keys,
      { input: 'number', ...looks },
      (given) => {
        const amount = typeof given === 'string' && !/^\d+$/.test(given) ? parse(given) : Number(given);
        return amount === undefined || Number.isNaN(amount)
          ? textOf(given)
          : String(Number((amount / parse(`1${unit}`)!).toPrecision(9)));
      },
      (text, set) => {
        const number = numberIn(text);
        if (text && number === undefined && (parse(text) === undefined || !/[a-z]/i.test(text)))
          return 'Give a number, such as 2 or 0.5.';
        return set(number === undefined ? text || undefined : `${number}${unit}`);
      },
    );

  return {
    text,
    time: (keys: string, unit: 's' | 'm', looks: Looks): Field => measure(keys, looks, unit, parseDuration),
    megabytes: (keys: string, looks: Looks = {}): Field => measure(keys, looks, 'MB', parseSize),
    number: (keys: string, looks: Looks = {}): Field =>
      field(keys, { input: 'number', ...looks }, textOf, (text, set) => {
        const whole = /^[1-9]\d{0,2}(?:[, ]\d{3})+$/.test(text) ? Number(text.replace(/\D/g, '')) : undefined;
        const number = whole ?? (/^[1-9]\d{0,2}\.\d{3}$/.test(text) ? undefined : numberIn(text));
        return text && number === undefined ? 'Give a plain number, such as 500.' : set(number);
      }),
    check: (keys: string, usual: boolean, looks: Looks = {}): Field =>
      field(
        keys,
        { input: 'check', ...looks },
        (given) => ((given ?? usual) === true ? 'on' : ''),
        (text, set) => set(Boolean(text) === usual ? undefined : !usual),
      ),
    select: (keys: string, options: Record<string, string>, usual: string, looks: Looks = {}): Field =>
      field(
        keys,
        { input: 'select', options, ...looks },
        (given) =>
          textOf(given ?? usual)
            .trim()
            .toLowerCase(),
        (text, set) => set(text || usual),
      ),
    /** Entries that are no plain text, such as a POST among the seeds, stay as they are. */
    lines(keys: string, looks: Looks = {}): Field {
      const others = [readAt(owner, keys.split('.')) ?? []].flat().filter((entry) => typeof entry !== 'string');
      const shown = (given: unknown): string =>
        [given ?? []]
          .flat()
          .filter((entry) => typeof entry === 'string')
          .join('\n');
      return field(keys, { input: 'lines', ...looks }, shown, (text, set) => {
        const entries = [...text.split('\n').flatMap((line) => line.trim() || []), ...others];
        set(entries.length > 0 ? entries : undefined);
      });
    },
  };
}

export type Form = Record<string, string | undefined>;

/** Changes the job that the groups were made of. What the user has not touched stays as it is written. */
export function applyForm(groups: Group[], form: Form): void {
  const problems: Problem[] = [];
  for (const field of groups.flatMap(({ fields }) => fields)) {
    const given = (form[field.name] ?? '').replace(/\r\n?/g, '\n');
    const text = field.input === 'password' ? given : given.trim();
    const message = !field.isFixed && text !== field.value.trim() && field.write(text);
    if (message) problems.push({ path: field.path, message });
  }
  if (problems.length > 0) throw badJob('The job', problems);
  for (const group of groups) group.finish?.();
}

/** The field whose path has most in common with a problem's. One entry may stand for its list, so a missing position is 0. */
export function fieldFor(groups: Group[], { path }: Problem): Field | undefined {
  const keysOf = (steps: Path): string => `${steps.filter((step) => step !== 0).join('.')}.`;
  const fields = groups.flatMap(({ fields }) => fields);
  const above = fields.filter((field) => keysOf(path).startsWith(keysOf(field.path)));
  const below = fields.find((field) => path.length > 0 && keysOf(field.path).startsWith(keysOf(path)));
  return above.sort((a, b) => b.path.length - a.path.length)[0] ?? below;
}
