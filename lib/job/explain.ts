/** Puts the schema's complaints into words that say what to write instead. */
import type * as z from 'zod';
import { isMapping, valueAt, type Path, type Problem } from './problem.ts';
import { adviceOnKey } from './suggest.ts';
import { closest } from './closest.ts';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

export function explain(issues: readonly Issue[], input: unknown, base: Path = []): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...path, key], message: `Unknown key. ${adviceOnKey(path, key)}` }));
    }
    const meant = issue.code === 'invalid_union' ? likeliestForm(issue.errors) : undefined;
    return meant ? explain(meant, input, path) : [{ path, message: messageFor(issue, path, input) }];
  });
}

const isWrongKind = (issue: Issue): boolean => issue.code === 'invalid_type' && issue.path.length === 0;

/** Of the forms that a value may take, the one of the right kind that it comes nearest to. */
const likeliestForm = (forms: Issue[][]): Issue[] | undefined =>
  forms.filter((issues) => !issues.some(isWrongKind)).sort((a, b) => a.length - b.length)[0];

function messageFor(issue: Issue, path: Path, input: unknown): string {
  const value = valueAt(input, path);
  /** A word may stand for a whole mapping, as in `scope: host`. */
  const word = value ?? valueAt(input, path.slice(0, -1));
  if (value === null) return 'It has no value. Give it one, in quotes if it begins with #, or remove it.';
  switch (issue.code) {
    case 'invalid_type':
      return value === undefined ? 'It is missing. Add it.' : wrongKind([issue.expected], value);
    case 'invalid_value':
      return wrongWord(issue.values, word);
    case 'invalid_union': {
      if ('options' in issue && Array.isArray(issue.options)) return wrongWord(issue.options, word);
      const kinds = issue.errors.flat().flatMap((form) => (form.code === 'invalid_type' ? [form.expected] : []));
      if (value === undefined) return 'It is missing. Add it.';
      return kinds.length > 0 ? wrongKind(kinds, value) : sentence(issue.message);
    }
    case 'too_small':
      return issue.origin === 'number' ? `It must be at least ${issue.minimum}.` : 'It must not be empty.';
    case 'too_big':
      return issue.origin === 'number' ? `It must be at most ${issue.maximum}.` : sentence(issue.message);
    case 'invalid_format':
      return issue.format === 'url' ? 'Expected a whole URL, such as https://example.com/.' : sentence(issue.message);
    default:
      return sentence(issue.message);
  }
}

function wrongWord(words: readonly unknown[], value: unknown): string {
  const choices = words.map(String);
  const near = typeof value === 'string' ? closest(value, choices) : undefined;
  return `Expected one of ${choices.join(', ')}.${near ? ` Did you mean "${near}"?` : ''}`;
}

const wrongKind = (kinds: string[], value: unknown): string =>
  `Expected ${[...new Set(kinds.map((kind) => KINDS[kind] ?? kind))].join(' or ')}.${fixFor(kinds, value)}`;

function fixFor(kinds: string[], value: unknown): string {
  if (typeof value === 'string') {
    if (kinds.includes('boolean') && /^(y|yes|on|true)$/i.test(value)) return ' Write true.';
    if (kinds.includes('boolean') && /^(n|no|off|false)$/i.test(value)) return ' Write false.';
    if (kinds.includes('number') && /^\d/.test(value))
      return ' Write digits only, without quotes, separators or a unit.';
    if (kinds.includes('object') && /^\w+[:=]\S/.test(value))
      return ' Write "key: value", with a space after the colon.';
    return '';
  }
  if (Array.isArray(value)) return ' It is a list: leave out the dashes or brackets, or put text in quotes.';
  if (kinds.includes('string')) return isMapping(value) ? ' Put it in quotes if it holds ": ".' : ' Put it in quotes.';
  return '';
}

const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, '')}.`;
