import { task } from '../../threads/task.ts';
import type { RecordOptions } from './built-in.ts';

export const recordsTask = task('records', async (page, options: RecordOptions) =>
  (await import('./built-in.ts')).prepareRecords(page, options),
);
