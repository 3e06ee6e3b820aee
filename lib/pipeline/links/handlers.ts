/** The pages that buttons, rows and menus lead to, where their markup spells that out. */
import type { StartTag } from '../../document/elements.ts';

const LITERAL = String.raw`(["'\x60])((?:(?!\1)[^\s$]){1,2000})\1`;
const GOES_TO = new RegExp(
  String.raw`(?:\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\(|(?<![\w.])(?:window\.)?open\()\s*${LITERAL}(?!\s*\+)`,
  'g',
);
const GOES_TO_CHOICE = new RegExp(
  String.raw`(?:\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\(|\bopen\()\s*(?:${LITERAL}\s*\+\s*)?(?:this\.)?(?:value|(?:options)?\[[\w.]*selectedIndex\]\.value)(?:\s*\+\s*(["'])([^"'\s]{0,200})\3)?`,
);
const SUBMITS = /\b(?:submit|requestSubmit)\(\)/;
const ADDRESS = /^(?:\.{0,2}\/|https?:\/\/)[^\s{}]*$/;
const LONGEST_HANDLER = 5000;

/** What asks "are you sure?" first is no way to a page. */
const isPlain = (code: string): boolean => code.length <= LONGEST_HANDLER && !code.includes('confirm(');

/** The addresses that a handler or a `javascript:` link opens as they are written. */
export const handlerReferences = (code: string): string[] =>
  isPlain(code) ? Array.from(code.matchAll(GOES_TO), (found) => found[2]!.replaceAll('\\/', '/')) : [];

type Read = (element: StartTag, name: string) => string | undefined;
type Form = { action: string; fields: [string, string][] };

/** Returns a function that takes a page's elements in their order, and gives the references of each. */
export function createControlReader(read: Read): (element: StartTag) => string[] {
  /** The latest form, unless it is posted. */
  let form: Form | undefined;
  /** Where an option of the latest menu leads. */
  let targetOf: ((value: string) => string | undefined) | undefined;

  function menuOf(select: StartTag): typeof targetOf {
    const code = read(select, 'onchange') ?? '';
    if (!code || !isPlain(code)) return undefined;
    const jump = GOES_TO_CHOICE.exec(code);
    if (jump)
      return (value) => (jump[2] || /[/.?]/.test(value) ? (jump[2] ?? '') + value + (jump[4] ?? '') : undefined);
    const [name, own] = [read(select, 'name'), form];
    if (!SUBMITS.test(code)) return (value) => (ADDRESS.test(value) ? value : undefined);
    if (!name || !own) return undefined;
    return (value) => `${own.action}?${new URLSearchParams([...own.fields, [name, value]]).toString()}`;
  }

  return (element) => {
    switch (element.name) {
      case 'form': {
        const isRead = (element.attribute('method') ?? 'get').toLowerCase() === 'get';
        form = isRead ? { action: (read(element, 'action') ?? '').replace(/[?#].*/s, ''), fields: [] } : undefined;
        break;
      }
      case 'input': {
        const name = form && element.attribute('type')?.toLowerCase() === 'hidden' && read(element, 'name');
        if (name && form!.fields.length < 50) form!.fields.push([name, read(element, 'value') ?? '']);
        break;
      }
      case 'select':
        targetOf = menuOf(element);
        return [];
      case 'option': {
        const value = targetOf && read(element, 'value');
        const target = value && targetOf!(value);
        return target ? [target] : [];
      }
    }
    const [code, address] = [read(element, 'onclick'), read(element, 'data-href')];
    return [...(code ? handlerReferences(code) : []), ...(address && ADDRESS.test(address) ? [address] : [])];
  };
}
