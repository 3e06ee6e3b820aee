/** The program of each thread in the pool. The build puts it beside the chunk that starts it. */
import workerpool from 'workerpool';
import { Document } from '../document/document.ts';
import { gzipFast } from '../threads/gzip.ts';
import { pack, type Packed, unpack } from '../threads/packed.ts';
import * as conversions from '../markdown/tasks.ts';
import type { Ending, Task } from '../threads/task.ts';
import { isWasmSpent } from '../threads/wasm.ts';
import { orderedJsonTask } from './changes/json-task.ts';
import { recordsTask } from './extractors/records-task.ts';
import { pointingTask } from './pointing/task.ts';
import { streamTask } from './streams/index.ts';

const TASKS: Task[] = [recordsTask, orderedJsonTask, streamTask, pointingTask, ...Object.values(conversions)];

workerpool.worker({
  async run(name: string, source: Document['source'], options: never) {
    const { buffer, byteOffset, length } = source.body;
    const page = new Document({ ...source, body: Buffer.from(buffer, byteOffset, length) });
    const work = await TASKS.find((task) => task.name === name)!.prepare(page, options);
    workerpool.workerEmit('started');
    const ending = await Promise.resolve()
      .then(work)
      .then(
        (result): Ending => ({ result }),
        (error: unknown): Ending => ({ error }),
      );
    if (!isWasmSpent(ending.error)) return ending;
    // The pool ends a thread that gives its answer in this way.
    workerpool.workerEmit(ending);
    return new Promise(() => {});
  },
  gzip(contents: Packed) {
    const members = pack(unpack(contents).map((content) => [gzipFast(content)]));
    return new workerpool.Transfer(members, [members.bytes]);
  },
});
