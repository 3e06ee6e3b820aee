/**
 * Synthesises the default stack into the emulators' cache, so that test workers do not each do it at once, and into the
 * folder that is given.
 */
import { contextFor, synthesise } from './emulators/synthesis.ts';

await synthesise(contextFor(), process.argv[2] ?? 'cdk.out');
