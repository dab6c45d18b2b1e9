/** For clients that pick an endpoint at run time, such as the command line. The server checks what they send. */
import { z } from 'zod';
import { type ApiClient, apiPath, type Target } from './client';
import type { Endpoint } from './endpoint';
import type { EndpointName } from './endpoints';

export type Fields = Record<string, unknown>;
export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface UntypedCall {
  name: EndpointName;
  params: Record<string, string>;
  query?: Fields;
  body?: unknown;
  reason?: string;
  dryRun?: boolean;
  seen?: string;
}

export function pathOf({ name, params, query, reason, dryRun, seen }: UntypedCall): string {
  return apiPath(name, { ...params, query, reason, dryRun, seen } as Target<EndpointName>);
}

export function callUntyped(api: ApiClient, { name, params, ...rest }: UntypedCall): Promise<Fields> {
  return api.call(name, { ...params, ...rest } as never) as Promise<Fields>;
}

export function paramNames({ path }: Endpoint): string[] {
  return [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name!);
}

/** A query travels as text, so its types are those that come out of its schema. */
export function inputSchemas({ query, body }: Endpoint): { query?: JsonSchema; body?: JsonSchema } {
  const convert = (schema: z.ZodType, io: 'input' | 'output'): JsonSchema =>
    z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return { query: query && convert(query, 'output'), body: body && convert(body, 'input') };
}
