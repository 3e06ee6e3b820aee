/** The controller's work beside driving the run. Each task may be cut short and repeated. */
import type { Backend } from '../../backends/ports.ts';
import type { Run } from '../../run/run.ts';
import type { Settings } from '../../seeds/settings.ts';

export interface TaskContext {
  backend: Backend;
  run: Run;
  settings: Settings;
  /** Whether to leave the rest for a later tick. */
  mustStop(): boolean;
}

/** Done at every tick of a run that has begun and is not stopping. Returns how soon it wants another, if it does. */
export type TickTask = (context: TaskContext) => Promise<number | undefined>;

/** Done once nothing more can be committed, with the run as it will be when FINISHED. False means it stopped short. */
export type FinishTask = (context: TaskContext) => Promise<boolean>;
