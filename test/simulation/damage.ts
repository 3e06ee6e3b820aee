/** Cuts, overwrites, empties and removes the files of segments. */
import { damagedFiles } from '../../lib/archive/damage.ts';
import { damagedUrls } from '../../lib/report/check/damage.ts';

const HARMS = {
  cut: (bytes, at) => bytes.subarray(0, at),
  overwritten: (bytes, at) => Buffer.from(bytes).fill(0x55, at, Math.min(bytes.length, at + 200)),
  empty: () => Buffer.alloc(0),
  missing: () => undefined,
};

export function createVandal(bucket, dice, note) {
  const harmed = new Set();
  function harm(name) {
    const bytes = bucket.files.get(name);
    if (!bytes?.length) return;
    const left = dice.pick(Object.values(HARMS))(bytes, dice.between(0, bytes.length - 1));
    if (left) bucket.files.set(name, left);
    else bucket.files.delete(name);
    harmed.add(name);
    note('damagedFile');
  }

  return {
    harm,
    harmAny({ job }) {
      const names = [...bucket.files.keys()].filter((name) => new RegExp(`^jobs/${job}/(warc|index)/`).test(name));
      if (names.length > 0) harm(dice.pick(names));
    },
    hasHarmedIndexOf: ({ job, run }) =>
      [...harmed].some((name) => name.startsWith(`jobs/${job}/index/${String(run).padStart(5, '0')}/`)),
    /** Checks a run as an operator would. Returns the URLs that it lacks, and the sound files that it blames. */
    async inspect(storage, run) {
      const lost = await damagedUrls(storage, run);
      const blamed = (await damagedFiles(storage.blobs, run.job)).filter(
        ({ segment, kind }) => ![...harmed].some((name) => name.includes(`/${kind}/${segment}.`)),
      );
      return { lost, blamed };
    },
  };
}
