import { type FilterFunction, FunctionExpressionType, JSONPathEnvironment, type JSONPathQuery } from 'json-p3';
import { LRUCache } from 'lru-cache';
import { GossamerError, messageOf } from '../errors.ts';
import { compileRegex } from './regex.ts';

/** The library's own `match` and `search` backtrack, so a page's text could hang them. */
const inLinearTime = (method: 'matches' | 'find'): FilterFunction => ({
  argTypes: [FunctionExpressionType.ValueType, FunctionExpressionType.ValueType],
  returnType: FunctionExpressionType.LogicalType,
  call: (text: unknown, source: unknown) =>
    typeof text === 'string' && typeof source === 'string' && compileRegex(source).matcher(text)[method](),
});

const environment = new JSONPathEnvironment({ maxRecursionDepth: 500 });
environment.functionRegister.set('match', inLinearTime('matches')).set('search', inLinearTime('find'));

const queries = new LRUCache<string, JSONPathQuery>({ max: 1000, memoMethod: (path) => environment.compile(path) });

/** A JSONPath of RFC 9535. Throws if it is none. */
export function compileJsonPath(path: string): JSONPathQuery {
  try {
    return queries.memo(path);
  } catch (error) {
    const fault = path.startsWith('$') ? messageOf(error) : 'a path begins with $, as in $.items[*].name';
    throw new GossamerError('USAGE', `expected a JSONPath, and "${path}" is none: ${fault}`);
  }
}
