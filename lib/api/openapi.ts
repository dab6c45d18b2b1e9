import { z } from 'zod';
import { API_ROOT } from '@/lib/model/api/client';
import type { Endpoint } from '@/lib/model/api/endpoint';
import { endpoints } from '@/lib/model/api/endpoints';
import { glossary } from '@/lib/model/api/glossary';
import { errorBody } from '@/lib/model/api/values';
import { fullQuery } from './request';

export function openApiDocument({ version, basePath }: { version: string; basePath: string }): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [name, endpoint] of Object.entries<Endpoint>(endpoints)) {
    (paths[API_ROOT + endpoint.path] ??= {})[endpoint.method.toLowerCase()] = {
      operationId: name,
      summary: endpoint.summary,
      tags: [name.split('.')[0]],
      'x-role': endpoint.role,
      'x-capability': endpoint.facet ?? undefined,
      security: endpoint.role === 'anyone' ? [] : undefined,
      parameters: parameters(endpoint),
      requestBody: requestBody(endpoint),
      responses: { ...responses(endpoint), default: { $ref: '#/components/responses/Error' } },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Sluice', version },
    servers: [{ url: basePath || '/' }],
    paths,
    security: [{ token: [] }],
    components: {
      responses: { Error: json('Why it was refused, or failed', errorBody) },
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
    },
  };
}

function describeFields(node: unknown): void {
  if (typeof node !== 'object' || node === null) return;
  const { properties = {}, ...rest } = node as { properties?: Record<string, { description?: string }> };
  for (const [name, field] of Object.entries(properties)) field.description ??= glossary[name];
  [...Object.values(properties), ...Object.values(rest)].forEach(describeFields);
}

function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.JSONSchema {
  const result = z.toJSONSchema(schema, { io });
  describeFields(result);
  delete result.$schema;
  return result;
}

function json(description: string, schema: z.ZodType, io: 'input' | 'output' = 'output'): object {
  return { description, content: { 'application/json': { schema: jsonSchema(schema, io) } } };
}

function parameters(endpoint: Endpoint): object[] {
  const inPath = [...endpoint.path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string', description: glossary[name!] },
  }));
  const query = Object.entries(jsonSchema(fullQuery(endpoint), 'output').properties ?? {});
  return [...inPath, ...query.map(([name, schema]) => ({ name, in: 'query', schema }))];
}

function requestBody({ body, upload }: Endpoint): object | undefined {
  if (upload) return { required: true, content: { 'application/octet-stream': {} } };
  return body && { required: true, ...json('The request', body, 'input') };
}

function responses({
  events,
  download,
  redirect,
  response = z.object({}),
  preview,
  status,
}: Endpoint): object {
  if (redirect) return { 303: { description: 'The next page' } };
  if (download)
    return { 200: { description: 'A file', content: { 'application/x-ndjson': {}, 'text/csv': {} } } };
  if (events) {
    const schema = jsonSchema(z.object({ ...events, failed: errorBody }).partial(), 'output');
    return {
      200: {
        description: 'Server-sent events. The schema gives the data of each by its name.',
        content: { 'text/event-stream': { schema } },
      },
    };
  }
  if (!preview) return { [status ?? 200]: json('Done', response) };
  const dryRun = preview.extend({ seen: z.string().describe('Pass it with the real call, as `seen`.') });
  if (status) return { 200: json('The preview, with dryRun', dryRun), [status]: json('Done', response) };
  return { 200: json('Done; or the preview, with dryRun', z.union([response, dryRun])) };
}
