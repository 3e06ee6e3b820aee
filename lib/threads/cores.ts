import { availableParallelism } from 'node:os';

/** The main thread fetches for no more than this many. */
const MOST_THREADS = 8;
/** Lambda shows every function two cores, and gives it the time of one for each of these. */
const LAMBDA_MB_A_CORE = 1769;

const lambdaCores = Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE ?? Infinity) / LAMBDA_MB_A_CORE;

/** The share of a core's time that the main thread gets. */
export const CORE_SHARE = Math.min(1, lambdaCores);

/** How many threads are worth having. */
export const CORES = Math.max(1, Math.min(availableParallelism(), Math.round(lambdaCores), MOST_THREADS));
