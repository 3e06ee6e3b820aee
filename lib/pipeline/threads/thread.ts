/** The program of each thread in the pool. The build puts it beside the chunk that starts it. */
import workerpool from 'workerpool';
import { Document } from '../document/document.ts';
import { gzipFast } from './gzip.ts';
import { pack, type Packed, unpack } from './packed.ts';
import { prepareTask, type TaskName } from './tasks.ts';

workerpool.worker({
  async run(name: TaskName, source: Document['source'], options: unknown) {
    const { buffer, byteOffset, length } = source.body;
    const work = await prepareTask(
      name,
      new Document({ ...source, body: Buffer.from(buffer, byteOffset, length) }),
      options,
    );
    workerpool.workerEmit('started');
    return work();
  },
  gzip(contents: Packed) {
    const members = pack(unpack(contents).map((content) => [gzipFast(content)]));
    return new workerpool.Transfer(members, [members.bytes]);
  },
});
