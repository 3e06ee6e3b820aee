/** Run at synthesis, in the trigger's bundle: it reads the seeds as a deployment will, and prints what would fail that. */
import { GossamerError } from '../lib/errors.ts';
import { definedSeeds } from '../lib/seeds/defined.ts';
import { deployedJobs } from './job-assets.ts';

for (const definition of await deployedJobs()) {
  try {
    for await (const _ of definedSeeds(definition));
  } catch (error) {
    if (!(error instanceof GossamerError)) throw error;
    console.log(`The job ${definition.job.name} cannot be deployed. ${error.message}`);
  }
}
