/** What Lambda's Node runtime does: loads a handler once, and calls it for one event at a time. */
import { existsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';

/**
 * On Lambda the browser finds its fonts in /tmp and /opt, which lie elsewhere here. Without any font it draws no text,
 * and aborts once a field is filled in.
 */
function configureFonts(layers) {
  const element = (name, path) => `<${name}>${path.replaceAll('&', '&amp;')}</${name}>`;
  const folders = [tmpdir(), ...layers].map((folder) => element('dir', join(folder, 'fonts')));
  const cache = element('cachedir', join(tmpdir(), 'fonts-cache'));
  process.env.FONTCONFIG_FILE = join(tmpdir(), 'fonts.conf');
  writeFileSync(process.env.FONTCONFIG_FILE, `<fontconfig>${folders.join('')}${cache}</fontconfig>`);
}

if (process.env.NODE_PATH) configureFonts(process.env.NODE_PATH.split(delimiter).map((path) => join(path, '../..')));

const [file, name] = process.env._HANDLER.split('.');
const path = ['.js', '.mjs', '.cjs'].map((ending) => file + ending).find(existsSync) ?? file;
const loading = import(pathToFileURL(path).href);

process.on('disconnect', () => process.exit());
process.on('message', async ({ event, deadline, awsRequestId }) => {
  const context = {
    awsRequestId,
    functionName: process.env.AWS_LAMBDA_FUNCTION_NAME,
    memoryLimitInMB: process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  try {
    process.send({ result: (await (await loading)[name](event, context)) ?? null });
  } catch (error) {
    console.error('Invoke Error', error);
    process.send({ error: { name: error?.name, message: error?.message } });
  }
});
