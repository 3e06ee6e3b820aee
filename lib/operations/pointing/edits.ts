/** Changes to a column that has been picked. */
import type { FieldRule } from '../../job/field-schema.ts';
import type { Column, ColumnKind } from '../../pipeline/pointing/picks.ts';
import { ask } from '../../pipeline/pointing/task.ts';
import { type Picking, refuse } from './picking.ts';

const LONGEST_NAME = 60;

function replace(picking: Picking, kind: ColumnKind, column: Column, ...others: Column[]): void {
  const { name, rule, firstAs = JSON.stringify([name, rule]) } = column;
  const columns = picking.picks[kind].flatMap((own) =>
    own === column ? others.map((other) => ({ ...other, firstAs })) : own,
  );
  picking.picks = { ...picking.picks, [kind]: columns };
}

export const removeColumn = (picking: Picking, kind: ColumnKind, column: Column): void =>
  replace(picking, kind, column);

export function editColumn(
  picking: Picking,
  kind: ColumnKind,
  column: Column,
  name: string,
  as: FieldRule['as'],
): void {
  const { columns, details, regions } = picking.picks;
  if (!/^[\p{L}\p{N}][^\p{C}]*$/u.test(name) || name.length > LONGEST_NAME)
    refuse(`A name begins with a letter or a digit, and has up to ${LONGEST_NAME} characters.`);
  if (
    (kind === 'regions' ? regions : [...columns, ...details]).some((other) => other !== column && other.name === name)
  )
    refuse(`The name “${name}” is taken. Choose another.`);
  const { as: _, ...rule } = column.rule;
  replace(picking, kind, column, { ...column, name, rule: as && as !== 'text' ? { ...rule, as } : rule });
}

/** Takes the element around the column's own, for a click that met only a part of what was meant. */
export async function widenColumn(picking: Picking, kind: ColumnKind, column: Column): Promise<void> {
  if (kind === 'details') await picking.setTool('detail');
  const page = kind === 'details' ? picking.shown : picking.first.page;
  const rule = await ask(page, 'widen', column, kind === 'columns' ? picking.picks.each : undefined);
  replace(picking, kind, column, { name: column.name, rule: rule ?? refuse('Nothing wider lies around it.') });
}
