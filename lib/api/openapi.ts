/** The OpenAPI file, from the schemas that check the requests. */
import * as z from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import type { Route } from './route.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

const REFUSAL = z.object({ success: z.literal(false), code: z.string(), error: z.string() });

function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return rest;
}

const asJson = (schema: object): object => ({ content: { 'application/json': { schema } } });

function operationOf({ method, path, summary, input, output }: Route): object {
  const schema = jsonSchemaOf(input, 'input');
  const isInPath = (name: string): boolean => path.includes(`{${name}}`);
  const fields = Object.entries(schema.properties ?? {});
  const parameters = fields
    .filter(([name]) => method !== 'POST' || isInPath(name))
    .map(([name, own]) => ({
      name,
      in: isInPath(name) ? 'path' : 'query',
      required: schema.required?.includes(name) ?? false,
      schema: own,
    }));
  const body = {
    ...schema,
    properties: Object.fromEntries(fields.filter(([name]) => !isInPath(name))),
    required: schema.required?.filter((name) => !isInPath(name)),
  };
  return {
    operationId: `${method.toLowerCase()}${path.slice(3).replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase())}`,
    summary,
    parameters,
    ...(method === 'POST' && { requestBody: asJson(body) }),
    responses: {
      200: { description: 'Done.', ...asJson(jsonSchemaOf(output.extend({ success: z.literal(true) }), 'output')) },
      default: { description: 'Refused or failed.', ...asJson({ $ref: '#/components/schemas/Refusal' }) },
    },
  };
}

export function openApiOf(routes: Route[], origin: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const one of routes) (paths[one.path] ??= {})[one.method.toLowerCase()] = operationOf(one);
  return {
    openapi: '3.1.0',
    info: { title: 'Gossamer', version: manifest.version },
    servers: [{ url: origin }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: { Refusal: jsonSchemaOf(REFUSAL, 'output') },
    },
  };
}
