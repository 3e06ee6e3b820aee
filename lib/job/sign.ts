/** The job file's `fetch.sign`. */
import * as z from 'zod';
import { word } from './values.ts';

/** Verifiers fetch a directory over HTTPS only, so plain HTTP is of use only for a trial on this machine. */
const SITE =
  /^(?:https:\/\/[^/?#@\s]+|http:\/\/(?:localhost|127[\d.]+)(?::\d+)?)(?:\/(?:\.well-known\/http-message-signatures-directory)?)?$/i;

export const directorySite = z
  .string()
  .refine(
    (text) => SITE.test(text) && URL.canParse(text),
    'expected a site with no path, such as https://crawler.example',
  );

export const signSchema = z.strictObject({
  key: z.string().min(1).describe('A `${SECRET}` that holds the private Ed25519 key.'),
  directory: directorySite.describe('The site that serves the public key.'),
  form: word(['string', 'dictionary']).optional().describe('How Signature-Agent is written. The default is `string`.'),
});
