import { expect, it } from 'vitest';
import { linksOf, scan } from './page.ts';

it.each([
  [`<tr onclick="window.location = '/a'"><button ONCLICK='location.assign("/b");return false'>`, '/a /b'],
  [`<a href="javascript:window.open('/a', 'map')"></a><div data-href="/b"></div><p data-href="{{c}}">`, '/a /b'],
  [
    `<b onclick="location.href='/item/' + id"><b onclick="if (confirm('Sure?')) location='/wipe'"><b onclick="box.open('c')">`,
    '',
  ],
  [
    `<select onchange="location = this.value"><option value="">Year<option value="/a"></select><select><option value="/b">`,
    '/a',
  ],
  [
    `<select onchange="location.href='/y/' + this.options[this.selectedIndex].value + '/'"><option value="9"></select>`,
    '/y/9/',
  ],
  [
    `<form action="/t?old"><input type=hidden name=in value="a b"><select name=t onchange="this.form.submit()"><option value=é></select>`,
    '/t?in=a+b&t=%C3%A9',
  ],
  [`<form method=post><select name=t onchange="this.form.submit()"><option value=1></select></form>`, ''],
])('reads where the controls of %s lead', (markup, wanted) =>
  expect(linksOf(`<div><i>text</i>${markup}`, { embeds: false })).toEqual(
    wanted ? wanted.split(' ').map((url) => `L ${url}`) : [],
  ),
);

it("reads a frame that the page holds, and keeps the frame's title and rules apart", () => {
  const held = '<title>Inner</title><meta name=robots content=nofollow><img src=/i><a href=/a>'.replaceAll('<', '&lt;');
  const markup = `<iframe srcdoc="${held}"></iframe><title>Outer</title>`;
  expect([linksOf(markup), scan(markup).title]).toEqual([['L /a', 'E /i'], 'Outer']);
});
