/** Secrets Manager and Parameter Store. A value comes from the environment variable that is named like it. */
import { type Answer, errorAnswer, jsonAnswer } from './gateway.ts';
import type { Call } from './policy.ts';

/** The name of the secret or parameter that a call asks for by name or ARN. */
const secretNameIn = ({ input }: Call): string =>
  String(input.SecretId ?? input.Name).replace(/^arn:.*:(?:secret:(.*?)(?:-\w{6})?|parameter(\/.*))$/, '$1$2');

/** `generated` has the secrets that the stack itself made, by name. */
export function answerSecret(call: Call, generated: Map<string, string>): Answer {
  const name = secretNameIn(call);
  const value = generated.get(name) ?? process.env[name];
  const isParameter = call.service === 'ssm';
  if (value !== undefined) return jsonAnswer(isParameter ? { Parameter: { Value: value } } : { SecretString: value });
  const code = isParameter ? 'ParameterNotFound' : 'ResourceNotFoundException';
  return errorAnswer(call.service, code, `Set an environment variable named ${name} for the emulated stack.`);
}
