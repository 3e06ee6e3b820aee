import fc from 'fast-check';
import { parse, serialize } from 'parse5';
import { expect, it } from 'vitest';
import { treeOf } from '../../lib/document/tree.ts';
import { pageOf } from '../pipeline/pages.ts';

const some = (parts) => fc.array(parts, { minLength: 1, maxLength: 3 }).map((all) => all.join(''));
const element = (names, content, end = fc.boolean()) =>
  fc
    .tuple(fc.constantFrom(...names), content, end)
    .map(([name, inner, isClosed]) => `<${name}>${inner}${isClosed ? `</${name}>` : ''}`);
const closed = (name, content) => element([name], content, fc.constant(true));

function flow(depth) {
  const text = fc.constantFrom('a', '<b>b</b>');
  if (depth === 0) return fc.oneof(text, some(element(['p'], text)));
  const inner = flow(depth - 1);
  const rows = some(element(['tr'], some(element(['td', 'th'], inner))));
  const caption = fc.option(element(['caption'], text), { nil: '' });
  const sections = fc.tuple(caption, fc.oneof(rows, some(element(['thead', 'tbody', 'tfoot'], rows))));
  return fc.oneof(
    inner,
    closed('ul', some(element(['li'], inner))),
    closed('dl', some(element(['dt', 'dd'], inner))),
    closed(
      'table',
      sections.map((parts) => parts.join('')),
    ),
  );
}

it('builds the tree that a browser builds, whichever optional end tags are left out', () => {
  const agrees = (html) => {
    const page = `<html><head></head><body>${html}</body></html>`;
    expect(treeOf(pageOf(page)).html()).toBe(serialize(parse(`<!doctype html>${page}`)).replace('<!DOCTYPE html>', ''));
  };
  fc.assert(fc.property(flow(3), agrees), { seed: 1, numRuns: 300 });
});

it('takes a long list without end tags, up to a limit', () => {
  expect(treeOf(pageOf(`<ul>${'<li><p>a'.repeat(2000)}`))('ul > li')).toHaveLength(2000);
  expect(() => treeOf(pageOf(`<ul>${'<li><p>a'.repeat(11_000)}`))).toThrow('leaves more than 20000 tags open');
});
