/** Runs in the page: what a person would do with the mouse and the keyboard. */
import type { Dom } from './dom.ts';

/** `absent` means that nothing matches, and `no-option` that a list does not offer the value. */
export type ActionResult = 'done' | 'absent' | 'no-option';

/** The form is submitted only if no field is `lacking`. One that asks for the name alone has `taken` only that. */
export interface Submission {
  lacking: string[];
  taken: string[];
}

export interface Actions {
  has(selector: string): boolean;
  click(selector: string): ActionResult;
  fill(selector: string, value: string): ActionResult;
  /** Returns null if there is no form. `sent` are the fields that earlier pages of the login have taken. */
  submit(form: string | null, fields: Record<string, string>, sent: string[]): Submission | null;
}

const EVENT = { bubbles: true, cancelable: true, composed: true };

export function click(element: HTMLElement): void {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
    element.dispatchEvent(new PointerEvent(type, { ...EVENT, view: window, pointerType: 'mouse', isPrimary: true }));
}

export function press(element: HTMLElement): void {
  element.scrollIntoView({ block: 'center', behavior: 'instant' });
  click(element);
}

export const clickable = (dom: Dom, selector: string): HTMLElement[] =>
  dom.all(selector).filter((element) => dom.isVisible(element) && !element.matches(':disabled,[aria-disabled=true]'));

export function createActions(dom: Dom): Actions {
  type Field = HTMLInputElement | HTMLSelectElement;

  function enter(field: Field, value: string): ActionResult {
    field.focus();
    if (field instanceof HTMLSelectElement) {
      const options = [...field.options];
      const option = options.find((one) => one.value === value) ?? options.find(({ text }) => text.trim() === value);
      if (!option) return 'no-option';
      option.selected = true;
    } else if (field.type === 'checkbox' || field.type === 'radio') {
      if (field.checked === /^(|0|false|off|no)$/i.test(value)) press(field);
      return 'done';
    } else if (field.isContentEditable) {
      field.textContent = value;
    } else {
      // React watches the element's own `value`, and ignores an event if it has seen the value being set.
      Reflect.set(Object.getPrototypeOf(field), 'value', value, field);
    }
    for (const type of ['input', 'keyup', 'change']) field.dispatchEvent(new Event(type, EVENT));
    return 'done';
  }

  function fieldIn(form: ParentNode, name: string, value: string): Field | undefined {
    const fields = [...form.querySelectorAll<Field>('input,select,textarea')];
    const named = fields.filter((field) => field.name === name || field.id === name);
    return named.find((field) => field.type === 'radio' && field.value === value) ?? named[0];
  }

  /** An app may do without a form element. Its form is then the nearest box round the password that has a button. */
  function formAround(field: HTMLElement | undefined): HTMLElement | undefined {
    let box: HTMLElement | null | undefined = field?.closest('form') ?? field;
    while (box && !box.matches('form') && !box.querySelector('button:not([type=button]),[type=submit]'))
      box = box.parentElement;
    return box ?? (field && document.body);
  }

  /** A framework takes in the values, and enables the button, only once this task is over. */
  function send(form: HTMLElement, values: [string, string][]): Submission {
    for (const [name, value] of values) enter(fieldIn(form, name, value)!, value);
    const inSight = (selector: string): HTMLElement[] => {
      const all = [...form.querySelectorAll<HTMLElement>(selector)];
      return dom.isVisible(form) ? all.filter(dom.isVisible) : all;
    };
    setTimeout(() => {
      const [button = inSight('button').at(-1)] = inSight('[type=submit],button:not([type]),[type=image]');
      if (!button && form instanceof HTMLFormElement) form.requestSubmit();
      else press(button ?? form);
    }, 20);
    return { lacking: [], taken: values.map(([name]) => name) };
  }

  /** A page for the name may have a password field out of sight, for the sake of password managers. */
  const isAsked = (field: HTMLElement | undefined): boolean =>
    field !== undefined && dom.isVisible(field) && !field.matches('[aria-hidden=true],[tabindex="-1"]');

  return {
    has: (selector) => dom.all(selector).length > 0,
    click(selector) {
      const [element] = clickable(dom, selector);
      if (element) press(element);
      return element ? 'done' : 'absent';
    },
    fill(selector, value) {
      const fields = dom.all(selector) as Field[];
      const field = fields.find(dom.isVisible) ?? fields[0];
      return field ? enter(field, value) : 'absent';
    },
    submit(selector, fields, sent) {
      const values = Object.entries(fields);
      const left = values.filter(([name]) => !sent.includes(name));
      const chosen = selector ? dom.all(selector) : [];
      if (selector && chosen.length === 0 && sent.length === 0) return null;
      const passwords = dom
        .all('input[type=password]')
        .filter((field) => !selector || sent.length > 0 || chosen.some((one) => one.contains(field)));
      const askedIn = (form: ParentNode, some: typeof values): typeof values =>
        some.filter(([name, value]) => isAsked(fieldIn(form, name, value)));
      const [first] = (chosen.length > 0 ? chosen : dom.roots()).flatMap((root) =>
        askedIn(root, left).map(([name, value]) => fieldIn(root, name, value)),
      );
      if (first && !passwords.some(isAsked)) {
        const form = chosen.find((one) => one.contains(first)) ?? formAround(first)!;
        if (passwords.length === 0 || dom.isVisible(form)) return send(form, askedIn(form, left));
      }
      if (sent.length > 0 && !passwords.some(isAsked)) return null;
      const holders = chosen.filter((one) => sent.length === 0 || passwords.some((field) => one.contains(field)));
      const forms = holders.length > 0 ? holders : [...passwords.filter(isAsked), ...passwords].map(formAround);
      const lackingIn = (form: HTMLElement): string[] =>
        left.flatMap(([name, value]) => (fieldIn(form, name, value) ? [] : name));
      const form = forms.find((one) => one && lackingIn(one).length === 0) ?? forms[0];
      if (!form) return null;
      if (lackingIn(form).length > 0) return { lacking: lackingIn(form), taken: [] };
      return send(form, [...askedIn(form, values).filter((one) => !left.includes(one)), ...left]);
    },
  };
}
