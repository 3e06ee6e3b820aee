/** Formulas as TeX: the source that the page kept, or else a translation of its MathML. */
import { classOf, type Element, findElement, isElement, parentOf, rawText, withClass } from '../elements.ts';

export interface Formula {
  tex: string;
  /** It stands on a line of its own. */
  isDisplay: boolean;
}

const FONTS = new Map(
  Object.entries({
    'double-struck': 'mathbb',
    bold: 'mathbf',
    'bold-italic': 'boldsymbol',
    script: 'mathcal',
    'bold-script': 'mathcal',
    fraktur: 'mathfrak',
    'bold-fraktur': 'mathfrak',
    'sans-serif': 'mathsf',
    monospace: 'mathtt',
  }),
);
const ACCENTS: Record<string, string> = {
  '^': 'hat',
  ˆ: 'hat',
  '¨': 'ddot',
  '¯': 'bar',
  '‾': 'overline',
  '→': 'vec',
  '⃗': 'vec',
  '~': 'tilde',
  '˙': 'dot',
};

const ENCLOSURES = new Map(Object.entries({ top: 'overline', bottom: 'underline', box: 'boxed' }));

const isWrapper = withClass(/katex|katex-display|mwe-math-element|math|arithmatex/);
const isPicture = withClass(/math|latex|tex|formula(?:Inl|Dsp)/);

const escapeTex = (text: string): string =>
  text.replace(/[\\{}%&#$_]/g, (sign) => (sign === '\\' ? '\\backslash ' : `\\${sign}`));

function inFont(token: Element, tex: string): string {
  let styled: Element | undefined = token;
  while (styled && styled.name !== 'math' && !styled.attribs.mathvariant) styled = parentOf(styled);
  const font = FONTS.get(styled?.attribs.mathvariant ?? '');
  return font && tex ? `\\${font}{${tex}}` : tex;
}

/** A fraction without a line, perhaps in rows that hold nothing else. */
function stackIn(element: Element | undefined): Element | undefined {
  if (element?.name === 'mfrac') return parseFloat(element.attribs.linethickness ?? '') === 0 ? element : undefined;
  const [only, other] = element?.name === 'mrow' ? element.children.filter(isElement) : [];
  return only && !other ? stackIn(only) : undefined;
}

/** A stack between round brackets is a binomial coefficient. */
function binomialIn({ name, attribs }: Element, children: Element[]): string | undefined {
  const isFenced = name === 'mfenced';
  if (isFenced ? children.length !== 1 : !/^(?:mrow|math)$/.test(name) || children.length !== 3) return undefined;
  const stack = stackIn(children[isFenced ? 0 : 1]);
  if (!stack) return undefined;
  const brackets = isFenced
    ? [attribs.open ?? '(', attribs.close ?? ')']
    : [children[0]!, children[2]!].map((bracket) => rawText(bracket).trim());
  if (brackets.join('') !== '()') return undefined;
  const [above = '', below = ''] = stack.children.filter(isElement).map(texOf);
  return `\\binom{${above}}{${below}}`;
}

/** Pairs of a lowered and a raised part. An empty group parts them, since TeX allows one pair on a base. */
function scriptsOf(parts: string[]): string {
  const pairs: string[] = [];
  for (let at = 0; at < parts.length; at += 2)
    pairs.push((parts[at] ? `_{${parts[at]}}` : '') + (parts[at + 1] ? `^{${parts[at + 1]}}` : ''));
  return pairs.filter(Boolean).join('{}');
}

function texOf(element: Element): string {
  const children = element.children.filter(isElement);
  if (element.name === 'semantics') return children[0] ? texOf(children[0]) : '';
  const binomial = binomialIn(element, children);
  if (binomial) return binomial;
  const parts = children.map(texOf);
  const [first = '', second = '', third = ''] = parts;
  const base = first.length > 1 ? `{${first}}` : first;
  switch (element.name) {
    case 'mi':
    case 'mn':
    case 'mo':
      return inFont(
        element,
        escapeTex(
          rawText(element)
            .trim()
            .replace(/[\u2061-\u2064]/g, ''),
        ),
      );
    case 'mtext':
    case 'ms':
      return `\\text{${escapeTex(rawText(element))}}`;
    case 'mfrac':
      return stackIn(element) ? `{${first} \\atop ${second}}` : `\\frac{${first}}{${second}}`;
    case 'mmultiscripts': {
      const divider = children.findIndex(({ name }) => name === 'mprescripts');
      if (divider < 0) return base + scriptsOf(parts.slice(1));
      return `{}${scriptsOf(parts.slice(divider + 1))}${base}${scriptsOf(parts.slice(1, divider))}`;
    }
    case 'menclose': {
      const command = ENCLOSURES.get(element.attribs.notation ?? '');
      return command ? `\\${command}{${parts.join(' ')}}` : parts.join(' ');
    }
    case 'msqrt':
      return `\\sqrt{${parts.join(' ')}}`;
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`;
    case 'mover':
      return Object.hasOwn(ACCENTS, second) ? `\\${ACCENTS[second]}{${first}}` : `\\overset{${second}}{${first}}`;
    case 'msup':
      return `${base}^{${second}}`;
    case 'msub':
    case 'munder':
      return `${base}_{${second}}`;
    case 'msubsup':
    case 'munderover':
      return `${base}_{${second}}^{${third}}`;
    case 'mfenced':
      return escapeTex(element.attribs.open ?? '(') + parts.join(', ') + escapeTex(element.attribs.close ?? ')');
    case 'mtable':
      return `\\begin{matrix} ${parts.join(' \\\\ ')} \\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    case 'mphantom':
      return '';
    default:
      return parts.length > 0 ? parts.filter(Boolean).join(' ') : escapeTex(rawText(element).trim());
  }
}

function fromMathMl(math: Element): Formula {
  const source = findElement(math, ({ name, attribs }) => name === 'annotation' && /tex/i.test(attribs.encoding ?? ''));
  const tex = source ? rawText(source) : (math.attribs.alttext ?? texOf(math));
  return { tex, isDisplay: math.attribs.display === 'block' };
}

function fromSource(text: string, isDisplay: boolean): Formula {
  const [, open, tex = text] = /^(\\\(|\\\[|\$\$?)([^]*?)(?:\\\)|\\\]|\$\$?)$/.exec(text.trim()) ?? [];
  return { tex, isDisplay: isDisplay || open === '\\[' || open === '$$' };
}

function readFormula(element: Element): Formula | undefined {
  const { name, attribs } = element;
  if (name === 'math') return fromMathMl(element);
  if (name === 'script') {
    return attribs.type?.startsWith('math/tex')
      ? { tex: rawText(element), isDisplay: attribs.type.includes('display') }
      : undefined;
  }
  if (name === 'img') return attribs.alt && isPicture(element) ? fromSource(attribs.alt, false) : undefined;
  if (name !== 'mjx-container' && !(/^(?:span|div)$/.test(name) && isWrapper(element))) return undefined;
  const isDisplay = name === 'div' || /display/.test(classOf(element)) || attribs.display === 'true';
  const source =
    findElement(element, (inner) => inner.name === 'script') ?? findElement(element, (inner) => inner.name === 'math');
  const inner = source && readFormula(source);
  if (inner) return { tex: inner.tex, isDisplay: isDisplay || inner.isDisplay };
  // "math" is also a word, so a wrapper without MathML must hold what looks like TeX.
  const text = element.children
    .map((child) => (isElement(child) && classOf(child) === 'eqno' ? '' : rawText(child)))
    .join('');
  const isTex = /^\s*(?:\\[([]|\\begin|\$)/.test(text) && parentOf(element)?.name !== 'code';
  return isTex ? fromSource(text, isDisplay) : undefined;
}

export function formulaIn(element: Element): Formula | undefined {
  const formula = readFormula(element);
  return formula?.tex.trim() ? formula : undefined;
}
