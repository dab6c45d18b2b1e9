import type { z } from 'zod';
import type { Capability } from '../capabilities';
import type { Role } from '../grants';

/**
 * One operation of the HTTP API, with all of its policy. The router, the checks, the audit trail, the
 * OpenAPI document and the client all derive from these.
 */
export type Endpoint = Shape & Policy & Effect;

interface Policy {
  /** The least role that may call it. */
  role: Role | 'anyone';
  /**
   * On what the caller must hold that role.
   * - `path`: all that the path names, which is a topic, a whole cluster, or else the whole console.
   * - `visible`: any part of that, because the answer holds the caller's part alone.
   * - `named`: what the request names elsewhere, such as a group's topics. lib/api/authorize.ts finds them.
   * - `pathAndNamed`: both.
   */
  scope: 'path' | 'visible' | 'named' | 'pathAndNamed';
  /** What the cluster in the path must be able to do. */
  facet: Capability | null;
  /** Whether message contents are in its answer, or in its request and so must stay out of the audit trail. */
  payloads: 'none' | 'shown' | 'taken';
  /** Says that a change with a preview can be taken back, so that it never needs a second person's approval. */
  reversible?: true;
}

type Effect =
  /** `audit` is the call's name in the audit trail. A read without one is recorded only when it is forbidden. */
  | { changes: 'nothing'; audit: string | null }
  | {
      /**
       * - `cluster`: the one in the path. Its charts get a mark.
       * - `traffic`: that cluster's messages, too often for a mark each.
       * - `destination`: another cluster, which the operation checks for being read-only.
       * - `console`: Sluice's own settings or files.
       * - `accounts`: who may sign in. An admin who is signed in may do so on a read-only console too.
       * - `signIn`: the caller's own session, which anyone may do on a read-only console.
       */
      changes: 'cluster' | 'traffic' | 'destination' | 'console' | 'accounts' | 'signIn';
      audit: string;
    };

interface Shape {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Under `/api/v1`, with parameters in braces. */
  path: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** Takes a file as its body, instead of JSON. */
  upload?: true;
  /** Without `response`, `events` or `download`, the answer is `{}`. */
  response?: z.ZodType;
  /** Answers with server-sent events, by name. A stream that breaks ends with `failed`, an error body. */
  events?: Record<string, z.ZodType>;
  /** Answers with a file. */
  download?: true;
  /** Sends a browser on to another page; a failure sends it to the login. */
  redirect?: true;
  /** Too costly for a live page to repeat with each sample. */
  watchable?: false;
  status?: 201 | 202;
  /** Marks the call as destructive: with `?dryRun=true` it changes nothing and answers with this. */
  preview?: z.ZodObject;
}

/** Whether it loses something for good. Publishing and reading only add or show. */
export function isIrreversible({ preview, changes, payloads, reversible }: Endpoint): boolean {
  return preview !== undefined && changes === 'cluster' && payloads === 'none' && !reversible;
}

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParamNames<Rest>
  : never;

export type ParamsOf<E extends Endpoint, Value = string> = Record<ParamNames<E['path']>, Value>;

/** The type that one of an endpoint's schemas yields, or `Otherwise` where it has none. */
export type Parsed<E, Part extends string, Otherwise = undefined> =
  E extends Record<Part, infer Schema> ? z.output<Schema> : Otherwise;

export type EventsOf<E> = E extends { events: infer Events }
  ? { [Name in keyof Events]: { event: Name; data: z.output<Events[Name]> } }[keyof Events]
  : never;
