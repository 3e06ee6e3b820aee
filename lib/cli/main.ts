#!/usr/bin/env node
import { CommanderError } from 'commander';
import { GossamerError, messageOf } from '../errors.ts';
import { suggestion } from './command.ts';
import { say } from './output.ts';
import { createProgram } from './program.ts';

const program = createProgram();

/** The engine suggests commands without knowing where this one acts. */
const withLocation = (message: string): string =>
  message.replace(
    /"gossamer (?!init)([^"]+)"/g,
    (_, words: string) => `"${suggestion(program.opts(), ...words.split(' '))}"`,
  );

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  say(`gossamer: ${withLocation(messageOf(error))}`);
  if (process.env.GOSSAMER_DEBUG) console.error(error);
  return error instanceof GossamerError && (error.code === 'USAGE' || error.code === 'BAD_JOB') ? 2 : 1;
}

// A reader such as `head` may close the pipe once it has enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : exitCodeOf(error)),
);
process.stderr.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = exitCodeOf(error);
}
