import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gossamer } from '../../bench/markdown/main.ts';
import { rendered } from '../../bench/markdown/scoring.ts';

const convert = (html) => gossamer(html, 'https://site.example/a/b').markdown;
const inMain = (html) => convert(`<nav><a href="/">Home</a></nav><main>${html}</main><footer>Imprint</footer>`);

test.each([
  [
    'a language on a wrapper',
    '<div class="highlight-sh"><div><pre>a  *b*\n\tc</pre></div></div>',
    '```sh\na  *b*\n\tc\n```',
  ],
  ['a fence in code', '<pre>```\nx\n```</pre>', '````\n```\nx\n```\n````'],
  [
    'numbers and a button in code',
    '<pre><button>Copy</button><span class="lineno">1</span>a\n<span class="lineno">2</span>b</pre>',
    '```\na\nb\n```',
  ],
  ['code that a quote indents', '<blockquote><pre>a</pre></blockquote>', '```\na\n```'],
  ['a permalink', '<h2 id="x">Frost<a class="headerlink" href="#x">¶</a></h2>', '## Frost'],
  [
    'spans',
    '<table><tr><th rowspan=2>Bed<th colspan=2>Litres<tr><th>May<th>June<tr><td>a|b<td colspan=2>4</table>',
    '| Bed | Litres / May | Litres / June |\n| - | - | - |\n| a\\|b | 4 | 4 |',
  ],
  [
    'a table made of roles',
    '<div role=table><div role=row><span role=columnheader>A</span><span role=columnheader>B</span></div><div role=row><span role=cell>1</span><span role=cell>2</span></div></div>',
    '| A | B |\n| - | - |\n| 1 | 2 |',
  ],
  ['a definition list', '<dl><dt>-a<dd>All of it.</dl>', '**-a**\n\nAll of it.'],
  [
    'a list that starts late',
    '<ol start=3><li>c<ul><li>d</ul><li>e</ol>',
    expect.stringMatching(/^3\. c\s+- d\s+4\. e$/),
  ],
  ['sections in a list', '<ul><li><h2>A</h2>a<li><h2>B</h2>b</ul>', '## A\n\na\n\n## B\n\nb'],
  [
    'MathML',
    '<p>So <math><mfrac><mi>V</mi><msup><mi>r</mi><mn>2</mn></msup></mfrac></math>.',
    'So $\\frac{V}{r^{2}}$.',
  ],
  [
    'a footnote',
    '<p>Rain<sup><a href="#n" id="r">1</a></sup></p><ol><li id="n">Or snow. <a href="#r">↩</a></ol>',
    'Rain[^1]\n\n[^1]: Or snow.',
  ],
  [
    'a note',
    '<div class="admonition"><p class="admonition-title">Note</p><p>Mind it.</p></div>',
    '> **Note**\n>\n> Mind it.',
  ],
  [
    'tabs',
    '<div><div><b role=tab>One</b><b role=tab>Two</b></div><div role=tabpanel>a</div><div role=tabpanel hidden>b</div></div>',
    '**One**\n\na\n\n**Two**\n\nb',
  ],
  [
    'addresses',
    '<a href="../c d">x</a> <a href="javascript:go()">y</a> <img src="i.png" alt="z">',
    '[x](https://site.example/c%20d) y ![z](https://site.example/a/i.png)',
  ],
  [
    'a foot that is written before the body',
    '<table><thead><tr><th>A<th>B</thead><tfoot><tr><td>Total<td>3</tfoot><tbody><tr><td>x<td>3</table>',
    '| A | B |\n| - | - |\n| x | 3 |\n| Total | 3 |',
  ],
  [
    'the short rows of a table that only lays the page out',
    '<table><tr><td colspan=2><h2>Members</h2><tr><td>int<td>size ()<tr><td>bool<td>empty ()</table>',
    '## Members\n\nint size ()\n\nbool empty ()',
  ],
  [
    'a note that is laid out as a table',
    '<div class=admonitionblock><table><tr><td class=icon><i title=Note></i><td class=content>Mind it.</table></div>',
    '> **Note**\n>\n> Mind it.',
  ],
  [
    'a note with a picture and a title',
    '<div class=tip><table><tr><td rowspan=2><img src=t.png alt="[Tip]"></td><th>Tip</th></tr><tr><td>Mind it.</table></div>',
    '> **Tip**\n>\n> Mind it.',
  ],
  ['letters on a list', '<ol type=a start=26><li>x<li>y</ol>', '- z. x\n- aa. y'],
  ['Roman numbers', '<ol style="list-style-type: upper-roman"><li value=14>x</ol>', '- XIV. x'],
  [
    'TeX in the text',
    String.raw`<p>$$\sum_{i=1}^n x_i \\ y$$<p>For $5, $z_1^*$ and \(a*b\) cost $5 and $10*.`,
    String.raw`$$\sum_{i=1}^n x_i \\ y$$` + '\n\n' + String.raw`For $5, $z_1^*$ and $a*b$ cost $5 and $10\*.`,
  ],
  [
    'binomials, fonts and prescripts',
    `<math><mrow><mo>(</mo><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac><mo>)</mo></mrow>
    <mfrac linethickness=0px><mi>a</mi><mi>b</mi></mfrac><mi mathvariant=double-struck>R</mi>
    <mmultiscripts><mi>C</mi><none/><mo>+</mo><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>`,
    String.raw`$\binom{n}{k} {a \atop b} \mathbb{R} {}_{6}^{14}C^{+}$`,
  ],
  ['a line over MathML', '<math><menclose notation=top><mi>z</mi></menclose></math>', '$\\overline{z}$'],
  ['lines that a class keeps', '<p class="whitespace-pre-line">a\n<b>b\nc</b>\n\nd', 'a\\\n**b\\\nc**\n\nd'],
  ['lines that a style joins again', '<div style="white-space:pre"><p style="white-space:normal">a\nb', 'a b'],
  [
    'fields side by side',
    '<div><span class=price>£12</span><span class=unit>each</span><time>3 May</time></div>',
    '£12 each 3 May',
  ],
  [
    'a word that is cut into spans',
    '<p><span class=c1>In 20</span><span class=c2>27 it r</span><span>ained',
    'In 2027 it rained',
  ],
  ['a frame with its own text', '<iframe srcdoc="<h2>May</h2><script>x</script>Wet"></iframe>', '## May\n\nWet'],
  ['what follows a stray CDATA mark', '<![CDATA[<br><p>Rain</p><script>//]]></script>', 'Rain'],
  ['what follows a frame that is left open', '<noscript><iframe src=x /></noscript><p>Rain', 'Rain'],
])('writes %s', (_, html, markdown) => expect(inMain(html)).toEqual(markdown));

test.each([
  ['<svg aria-label=Yes><title>Tick</title></svg>', 'Yes'],
  ['<svg><title>No</title></svg><sup>1</sup>', 'No <sup>1</sup>'],
  ['<i class="fa fa-times" title=No aria-hidden=true></i>', 'No'],
  ['<i class="fa fa-check"></i>', '✓'],
  ['<span aria-hidden=true>✓</span><span class=sr-only>Included</span>', 'Included'],
  ['<span aria-hidden=true>✓</span>', '✓'],
  ['<input type=checkbox checked><input type=checkbox disabled>', '☑ ☐'],
  ['<i hidden title=No></i><i title=Yes></i>', 'Yes'],
  ['<a href=/f><svg aria-label=Get></svg></a>', '[Get](https://site.example/f)'],
  ['40 <svg aria-label=Help></svg>', '40'],
  ['<ol start=2><li>b<li>c</ol>', '2. b<br>3. c'],
])('a cell with %s has a value', (cell, value) =>
  expect(inMain(`<table><tr><th>A<th>B<tr><th>x<td>${cell}</table>`)).toBe(`| A | B |\n| - | - |\n| x | ${value} |`),
);

test.each([
  ['<ol start=4><li>a<li value=9>b<li>c</ol>', [4, 9, 10]],
  ['<ol reversed><li>a<li>b<li>c</ol>', [3, 2, 1]],
  ['<ul><li>x<ol><li>a<li><li>c</ol></ul>', [1, 3]],
])('%s keeps its numbers when it is rendered', (html, numbers) => {
  const $ = rendered(inMain(html));
  const items = $('ol > li');
  const shown = items.toArray().map((_, at) => Number(items.eq(at).parent().attr('start') ?? 1) + items.eq(at).index());
  expect(shown).toEqual(numbers);
});

test.each(['$5 and $10, *or* $5-$10', '$HOME/my_dir/$USER_* and ${a}_${b}', String.raw`s/\(a*\)\[x\]/`, '$$ or $$$ *'])(
  '%s is no formula',
  (text) =>
    expect(
      rendered(inMain(`<p>${text}`))
        .text()
        .trim(),
    ).toBe(text),
);

test("a section with the title is kept before a main that has none, and a site's name is not", () => {
  const title = '<section><hgroup><h2>Kettle API</h2></hgroup><p>Boils.</p></section>';
  expect(convert(`${title}<main><h3>GET</h3></main>`)).toBe('## Kettle API\n\nBoils.\n\n### GET');
  expect(convert('<header><section><h1>Site</h1></section></header><main><h3>GET</h3></main>')).toBe('### GET');
});

test('text reads the same after Markdown is parsed, whatever signs it holds', () => {
  const signs = fc.string({ unit: fc.constantFrom(...'ab1 *_`[]()<>&#!\\|~-+.=:;'), minLength: 1 });
  const part = fc.tuple(fc.constantFrom('span', 'b', 'i', 'code', 'a href="/x"', 'del', 'sup'), signs);
  const blocks = fc.constantFrom('<p>', '<h2>', '<ul><li>', '<blockquote>', '<table><tr><td>x<td>');
  const bare = (text) => text.replace(/\s/g, '');
  fc.assert(
    fc.property(blocks, fc.array(part, { minLength: 1, maxLength: 4 }), (block, parts) => {
      const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
      const html = parts.map(([tag, text]) => `<${tag}>${escaped(text)}</${tag.split(' ')[0]}>`).join('');
      const wanted = (block.includes('x') ? 'x' : '') + parts.map(([, text]) => text).join('');
      expect(bare(rendered(convert(`<main>${block}${html}</main>`)).text())).toBe(bare(wanted));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  '<blockquote><p>word</p>',
  '<ul><li>word',
  '<ol><li><p>word</p>',
  '<div class=note><div><p>word</p>',
  '<sup><div>word</div>',
  '<q><div>word</div>',
  '<dl><dt>word<dd>',
  '<table><tr><th>word<th>b<tr><td>c<td>',
])('%s nested ten times as deep gives about ten times the output, and every word', (level) => {
  const [shallow, deep] = [24, 240].map((depth) => inMain(level.repeat(depth)));
  expect(deep.length).toBeLessThan(shallow.length * 20);
  expect(deep.match(/word/g)).toHaveLength(240);
});

test.each([
  '<table><tr><th>a<th>b<tr><td>c<tr><td>c<td rowspan=9>@<tr><td>c<tr><td>c</table>',
  '<table><tr><th colspan=2>@<tr><th>a<th>b<tr><td>c<td>c</table>',
])('spans do not multiply the tables within %s', (level) => {
  const html = Array(12)
    .fill(level)
    .reduce((outer, inner) => outer.replace('@', inner));
  expect(inMain(html).match(/@/g).length).toBeLessThan(4);
});
