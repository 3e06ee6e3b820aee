import { expect, test } from 'vitest';
import { checkSelection } from '../../lib/exports/selection.ts';

test("a product's column may be picked on a day when no product fills it", async () => {
  const check = (column) =>
    checkSelection([{ type: 'product', price: 5 }], [{ type: 'product' }], { columns: [column] });
  await expect(check('listPrice')).resolves.toBeUndefined();
  await expect(check('listPrize')).rejects.toThrow('Did you mean "listPrice"?');
});
