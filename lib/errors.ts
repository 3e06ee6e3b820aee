/** Stable names for what can go wrong, for callers to test. */
export type ErrorCode =
  | 'USAGE'
  | 'BAD_JOB'
  | 'BAD_FILE'
  | 'NOT_FOUND'
  | 'BUSY'
  | 'WRONG_STATE'
  | 'NEWER_FORMAT'
  | 'DISK_FULL'
  | 'STORAGE'
  | 'DAMAGED'
  | 'CREDENTIALS'
  | 'UNKNOWN_STACK'
  | 'CRAWL_FAILED';

/** A fault that the user can mend. Its message says what happened, to what, and what to do next. */
export class GossamerError extends Error {
  override readonly name = 'GossamerError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Such as `ENOENT`, or empty. */
export const codeOf = (error: unknown): string => String((error as { code?: unknown } | null)?.code ?? '');

export const isDiskFull = (error: unknown): boolean => codeOf(error) === 'DISK_FULL';
