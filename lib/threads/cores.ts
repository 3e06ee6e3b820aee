import { availableParallelism } from 'node:os';
import { coresOf } from '../backends/aws/resources.ts';

/** The main thread fetches for no more than this many. */
const MOST_THREADS = 8;

/** Lambda shows every function two cores, whatever share of their time it gets. */
const lambdaCores = coresOf(Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE ?? Infinity));

/** The share of a core's time that the main thread gets. */
export const CORE_SHARE = Math.min(1, lambdaCores);

/** How many threads are worth having. */
export const CORES = Math.max(1, Math.min(availableParallelism(), Math.round(lambdaCores), MOST_THREADS));
