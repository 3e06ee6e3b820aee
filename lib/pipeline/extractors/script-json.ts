/** Finds the JSON inside a page: in an element, in an attribute, or as a literal in a script. No script is run. */
import { type AnyNode, type Node, parse } from 'acorn';
import { simple as walk } from 'acorn-walk';
import type { CheerioAPI } from 'cheerio';
import { exactNumber, type Json, looksLikeJson, parseJson } from '../../document/json.ts';
import { messageOf } from '../../errors.ts';

interface Literal {
  /** The variable or property that it is assigned to, without `window.`. */
  name?: string;
  value: Json;
}

const VARIABLE = /^[\w$]+(?:\.[\w$]+)*$/;
const withoutGlobal = (name: string): string => name.replace(/^(?:window|self|globalThis)\./, '');

function nameOf(node: AnyNode): string {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'Literal') return String(node.value);
  return node.type === 'MemberExpression' ? `${nameOf(node.object)}.${nameOf(node.property)}` : '';
}

/** What only running the script could tell, such as a variable's value, is `null`. */
function valueOf(node: AnyNode | null | undefined): Json {
  // oxlint-disable-next-line switch-exhaustiveness-check
  switch (node?.type) {
    case 'Literal':
      if (node.regex) return null;
      return node.bigint ?? (/^\d+$/.test(node.raw!) ? exactNumber(node.raw!) : (node.value as Json));
    case 'TemplateLiteral':
      return node.expressions.length === 0 ? (node.quasis[0]!.value.cooked ?? null) : null;
    case 'ArrayExpression':
      return node.elements.map(valueOf);
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((entry) =>
          entry.type === 'Property' ? [[nameOf(entry.key), valueOf(entry.value)]] : [],
        ),
      );
    case 'UnaryExpression': {
      const value = valueOf(node.argument);
      if (value === null || typeof value === 'object') return null;
      return node.operator === '!' ? !value : node.operator === '-' ? exactNumber(`-${value}`) : null;
    }
    case 'LogicalExpression':
      return valueOf(node.left) ?? valueOf(node.right);
    case 'AssignmentExpression':
      return valueOf(node.right);
    case 'CallExpression':
      return resultOf(nameOf(node.callee), valueOf(node.arguments[0]));
    default:
      return null;
  }
}

/** The calls in which servers wrap their data. */
function resultOf(callee: string, argument: Json): Json {
  if (callee === 'Object.freeze') return argument;
  if (typeof argument !== 'string') return null;
  if (callee === 'JSON.parse') return parseJson(argument);
  return callee === 'decodeURIComponent' ? decodeURIComponent(argument) : null;
}

/** The objects and lists that a script assigns or hands to a function, the longest first. */
function literalsIn(code: string): Literal[] {
  const found: [name: string | undefined, node: Node][] = [];
  walk(parse(code, { ecmaVersion: 'latest', allowImportExportEverywhere: true, allowAwaitOutsideFunction: true }), {
    AssignmentExpression: ({ left, right }) => void found.push([withoutGlobal(nameOf(left)), right]),
    VariableDeclarator: ({ id, init }) => void (init && found.push([nameOf(id), init])),
    CallExpression: (call) => call.arguments.forEach((argument) => found.push([undefined, argument])),
  });
  return found
    .sort(([, a], [, b]) => b.end - b.start - (a.end - a.start))
    .map(([name, node]) => ({ name, value: valueOf(node as AnyNode) }))
    .filter(({ value }) => typeof value === 'object' && value !== null);
}

/**
 * For each element that holds JSON, the values that may be meant. `script` is a selector or, if that matches nothing,
 * the name of a variable.
 */
export function jsonInPage($: CheerioAPI, script: string, attribute: string | undefined): Json[][] {
  const selected = $(script).toArray();
  const variable = selected.length === 0 && VARIABLE.test(script) ? withoutGlobal(script) : undefined;
  const texts = (variable ? $('script').toArray() : selected)
    .map((element) => ((attribute ? $(element).attr(attribute.toLowerCase()) : $(element).text()) ?? '').trim())
    .map((text) => (text.startsWith('<!--') && text.endsWith('-->') ? text.slice(4, -3) : text))
    .filter((text) => (variable ? text.includes(variable.split('.').at(-1)!) && !looksLikeJson(text) : text));
  const faults: string[] = [];
  const found = texts.flatMap((text) => {
    try {
      if (looksLikeJson(text)) return [[parseJson(text)]];
      const literals = literalsIn(text).filter(({ name }) => !variable || name === variable);
      // In `script:contains("window.state")` the selector says which of several is meant.
      const named = literals.filter(
        ({ name }) =>
          name &&
          script
            .split(/[^\w$.]+/)
            .map(withoutGlobal)
            .includes(name),
      );
      return literals.length > 0 ? [(named.length > 0 ? named : literals).map(({ value }) => value)] : [];
    } catch (error) {
      const fault = `in ${script}: ${messageOf(error)}`;
      if (looksLikeJson(text)) throw new Error(fault, { cause: error });
      faults.push(fault);
      return [];
    }
  });
  // Other scripts that the selector takes in may well be templates, or broken.
  if (found.length === 0 && faults.length > 0) throw new Error(faults[0]);
  return found;
}
