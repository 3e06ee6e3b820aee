import type { ExportSource } from '../../operations/export.ts';
import { updateMarkdownFolder } from '../../operations/markdown-folder.ts';
import { figure } from '../../wording.ts';
import { toFile } from '../destination.ts';
import { counted, say } from '../output.ts';

export async function updateFolder(folder: string, source: ExportSource): Promise<void> {
  const { written, unchanged, removed } = await updateMarkdownFolder(source, folder, (path, text) =>
    toFile(path, [text]),
  );
  const others = unchanged + removed > 0 ? ` ${figure(unchanged)} unchanged, ${figure(removed)} removed.` : '';
  say(`Wrote ${counted(written, 'page')} to ${folder}.${others}`);
}
