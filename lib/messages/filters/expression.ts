import { celEnv, type CelInput, celUint, isCelError, parse, plan } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { type Condition, necessaryConditions } from './conditions';
import type { MessageFields } from './message-fields';

export interface Expression {
  /** True, false, or why it could not be told. */
  evaluate(fields: MessageFields): boolean | string;
  conditions: Condition[][];
  /** Where a node starts in the source. */
  positionOf(this: void, id: bigint): number;
}

const variables: Record<string, (fields: MessageFields) => CelInput> = {
  key: (fields) => toCel(fields.root('key')),
  value: (fields) => toCel(fields.root('value')),
  headers: (fields) => toCel(fields.root('headers')),
  partition: ({ message }) => BigInt(message.partition),
  offset: ({ message }) => BigInt(message.offset),
  timestamp: ({ message }) => timestampFromMs(message.timestampMs),
};
const TYPE_NAMES = [
  'bool',
  'bytes',
  'double',
  'int',
  'list',
  'map',
  'null_type',
  'string',
  'type',
  'uint',
  'strings',
  'google',
];
/** Topics hold messages of many shapes, so one that lacks a field simply does not match. */
const MISSING_FIELD = /field not found|no such key|index .*out of/i;

const environment = celEnv({ funcs: strings });

/** CEL is parsed and interpreted, never run as code, and its regular expressions take linear time. */
export function compileExpression(source: string): Expression {
  try {
    const tree = parse(source);
    return {
      evaluate: evaluator(plan(environment, tree), variablesIn(tree)),
      conditions: necessaryConditions(tree.expr),
      positionOf: (id) => tree.sourceInfo?.positions[String(id)] ?? source.length,
    };
  } catch (error) {
    throw new Refusal('invalid_request', `filter: ${explain(source, error)}`);
  }
}

function evaluator(run: ReturnType<typeof plan>, used: string[]): Expression['evaluate'] {
  return (fields) => {
    const { stackTraceLimit } = Error;
    // CEL makes an error of each missing field, and its stack would cost more than all the rest.
    Error.stackTraceLimit = 0;
    try {
      const values: Record<string, CelInput> = {};
      for (const name of used) values[name] = variables[name]!(fields);
      const result = run(values);
      if (isCelError(result)) return MISSING_FIELD.test(result.message) ? false : result.message;
      return typeof result === 'boolean' ? result : 'its result is neither true nor false';
    } catch (error) {
      if (isRefusal(error)) throw error;
      return messageOf(error);
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  };
}

/** The parser names the place where it gave up, but seldom what it wanted there. */
function explain(source: string, error: unknown): string {
  if (error instanceof RangeError) return 'The expression is nested too deeply.';
  const [, line, column] = /^<input>:(\d+):(\d+):/.exec(messageOf(error)) ?? [];
  if (!line) return messageOf(error);
  const rest = source
    .split('\n')
    [Number(line) - 1]?.slice(Number(column) - 1)
    .trim()
    .slice(0, 40);
  const fault = rest
    ? `The expression is incomplete or wrong from “${rest}” on`
    : 'The expression is incomplete';
  return `${fault}. Write it like this: value.amount > 100 && key == "a"`;
}

/** A misspelt name would otherwise match nothing, and look like an answer. */
function variablesIn(tree: object): string[] {
  const named = new Set<string>();
  const bound = new Set(TYPE_NAMES);
  const visit = (node: unknown): void => {
    if (typeof node !== 'object' || node === null) return;
    const { $typeName, name = '', iterVar = '', accuVar = '' } = node as Record<string, string | undefined>;
    if ($typeName === 'cel.expr.Expr.Ident') named.add(name);
    bound.add(iterVar).add(accuVar);
    Object.values(node).forEach(visit);
  };
  visit(tree);
  const unknown = [...named].find((name) => !bound.has(name) && !Object.hasOwn(variables, name));
  if (unknown)
    throw new Error(
      `"${unknown}" is unknown. Use ${Object.keys(variables).join(', ')}, and put text in quotes.`,
    );
  return Object.keys(variables).filter((name) => named.has(name));
}

function toCel(data: unknown): CelInput {
  if (typeof data === 'bigint' && BigInt.asIntN(64, data) !== data)
    return BigInt.asUintN(64, data) === data ? celUint(data) : Number(data);
  if (typeof data !== 'object' || data === null || data instanceof Uint8Array) return data as CelInput;
  if (Array.isArray(data)) return data.map(toCel);
  const fields = new Map<string, CelInput>();
  for (const name of Object.keys(data)) fields.set(name, toCel(data[name as keyof typeof data]));
  return fields;
}
