import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunksOf } from '../../lib/exports/corpus/chunks.ts';

const cut = (markdown, size?, isPlainText?) =>
  chunksOf({ url: 'https://site.example/', title: 'Title', fetchedAt: '', markdown }, { size, isPlainText });
const texts = (...args) => cut(...args).map(({ text }) => text);

test('chunks begin at headings, and know the headings above them', () => {
  const markdown =
    'Intro\n\n# A\n\n## `b()` [c](https://x.example/)\n\nOne\n\n```\n# no heading\n```\n\n## Empty\n\n# D\n\nTwo';
  expect(cut(markdown).map(({ headings, text }) => [headings, text])).toEqual([
    [[], 'Intro'],
    [['A', 'b() c'], '## `b()` [c](https://x.example/)\n\nOne\n\n```\n# no heading\n```'],
    [['A', 'Empty'], '## Empty'],
    [['D'], '# D\n\nTwo'],
  ]);
});

test('an id stays while its text does, and equal texts have different ids', () => {
  const ids = (markdown) => cut(markdown).map(({ id }) => id);
  const [a, b, again] = ids('# A\n\nOne\n\n# B\n\nTwo\n\n# A\n\nOne');
  expect(a).not.toBe(again);
  expect(ids('# New\n\nNews\n\n# A\n\nOne\n\n# B\n\nOther')).toEqual([
    expect.any(String),
    a,
    expect.not.stringContaining(b),
  ]);
});

test('a long table is cut between rows, each part under its head', () => {
  const [head, row] = ['| Bed | Litres |\n| - | - |', `\n| ${'North '.repeat(4)}| 40 |`];
  expect(texts(head + row.repeat(5), 100)).toEqual([2, 2, 1].map((rows) => head + row.repeat(rows)));
});

test('long code stays whole, even inside a list', () => {
  const code = `\`\`\`\n${'line\n\n'.repeat(40)}\`\`\``;
  expect(texts(`- Run it:\n\n${code.replace(/^(?=.)/gm, '  ')}\n- Done`, 100)).toEqual(['- Run it:', code, '- Done']);
});

test('a chunk carries the notes that it refers to', () => {
  const [one, two] = ['[^1]: One.\n\n    ```\n    code\n    ```', '[^2]: Two[^1]'];
  const code = '# C\n\n`[^1]` \\[^2]\n\n```\n[^1]: code\n```';
  expect(texts(`# A\n\na[^1] b[^1]\n\n# B\n\nc[^2]\n\n${code}\n\n${one}\n\n${two}\n\n[^3]: Unused.`)).toEqual([
    `# A\n\na[^1] b[^1]\n\n${one}`,
    `# B\n\nc[^2]\n\n${two}\n\n${one}`,
    `${code}\n\n[^3]: Unused.`,
  ]);
});

test('notes count towards the size, and one that is too long follows its chunk', () => {
  const [a, b] = ['a', 'b'].map((letter) => `${letter.repeat(40)}[^${letter}]`);
  const note = `[^a]: ${'n'.repeat(30)}`;
  const chunks = cut(`${a}\n\n${b}\n\n# End\n\n${note}\n\n[^b]: ${'Long note. '.repeat(12)}`, 100);
  expect(chunks.map(({ text }) => text)).toEqual([
    `${a}\n\n${note}`,
    b,
    `[^b]:${' Long note.'.repeat(8)}`,
    'Long note. '.repeat(4).trim(),
    '# End',
  ]);
  expect(chunks[3]!.headings).toEqual([]);
});

test('plain text has neither headings nor code', () => {
  const chunks = cut(`# remark\n\n${'    An indented line of a plain text.\n'.repeat(9)}`, 100, true);
  expect(chunks.every(({ headings, text }) => headings.length === 0 && text.length <= 100)).toBe(true);
});

test('chunks keep every letter in order, within their size', () => {
  const words = fc.array(
    fc.constantFrom('rain ', 'falls. ', '雨が降る', '。', '😀', 'x'.repeat(130), '[a b](https://c.example/) '),
    { minLength: 1, maxLength: 60, size: 'max' },
  );
  const block = fc
    .tuple(fc.constantFrom('', '- ', '> ', '1. ', '- a\n  - ', '[^1]: '), words)
    .map(([mark, all]) => mark + all.join(''));
  fc.assert(
    fc.property(
      fc.array(fc.oneof(block, fc.constant('## Part')), { minLength: 1 }),
      fc.integer({ min: 100, max: 400 }),
      (blocks, size) => {
        const chunks = texts(blocks.join('\n\n'), size);
        expect(chunks.join('').replace(/\s/g, '')).toBe(blocks.join('').replace(/\s/g, ''));
        expect(chunks.filter((text) => text.length > size || text === '' || !text.isWellFormed())).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
