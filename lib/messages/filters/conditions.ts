/** The simple comparisons within an expression. They rule most messages out for far less than evaluating it. */
import type { parse } from '@bufbuild/cel';
import { type FieldPath, isFieldRoot } from '@/lib/model/field-path';

type Node = NonNullable<ReturnType<typeof parse>['expr']>;
type Literal = string | number | bigint;

export interface Condition {
  path: FieldPath;
  operator: Operator;
  literal: Literal;
  /** The id of the literal's node. */
  literalId: bigint;
}

const COMPARISONS = {
  '_==_': (field: Literal, literal: Literal) => field === literal,
  '_<_': (field: Literal, literal: Literal) => field < literal,
  '_<=_': (field: Literal, literal: Literal) => field <= literal,
  '_>_': (field: Literal, literal: Literal) => field > literal,
  '_>=_': (field: Literal, literal: Literal) => field >= literal,
};
const TEXT_TESTS = {
  '_==_': (field: string, literal: string) => field === literal,
  startsWith: (field: string, literal: string) => field.startsWith(literal),
  endsWith: (field: string, literal: string) => field.endsWith(literal),
  contains: (field: string, literal: string) => field.includes(literal),
};
type Operator = keyof typeof COMPARISONS | keyof typeof TEXT_TESTS;

/** A message can only match if, in each of these lists, at least one condition holds. */
export function necessaryConditions({ exprKind }: Node): Condition[][] {
  if (exprKind.case !== 'callExpr') return [];
  const { function: operator, target, args } = exprKind.value;
  if (operator === '_&&_') return args.flatMap(necessaryConditions);
  if (operator === '_||_') {
    const sides = args.map((side) => necessaryConditions(side)[0]);
    return sides.every((side) => side !== undefined) ? [sides.flat()] : [];
  }
  const [left, right, ...more] = target ? [target, ...args] : args;
  if (!left || !right || more.length > 0) return [];
  const choices =
    operator === '@in' && right.exprKind.case === 'listExpr'
      ? right.exprKind.value.elements.map((element) => conditionOf(left, '_==_', element))
      : [
          conditionOf(left, operator, right) ??
            (operator === '_==_' ? conditionOf(right, operator, left) : undefined),
        ];
  return choices.length > 0 && choices.every((choice) => choice !== undefined) ? [choices] : [];
}

/** True only where CEL would say false as well. Values of different types are left to CEL, which may object. */
export function rulesOut({ operator, literal }: Condition, field: unknown): boolean {
  if (field === undefined) return true;
  if (typeof field !== typeof literal) return false;
  if (typeof literal !== 'string')
    return (
      operator in COMPARISONS && !COMPARISONS[operator as keyof typeof COMPARISONS](field as Literal, literal)
    );
  return operator in TEXT_TESTS && !TEXT_TESTS[operator as keyof typeof TEXT_TESTS](field as string, literal);
}

/** Text that the field must hold for the condition to hold. */
export function requiredText({ operator, literal }: Condition): string | undefined {
  return typeof literal === 'string' && operator in TEXT_TESTS ? literal : undefined;
}

function conditionOf(field: Node, operator: string, constant: Node): Condition | undefined {
  const [path, literal] = [pathOf(field), literalOf(constant)];
  const isKnown = Object.hasOwn(COMPARISONS, operator) || Object.hasOwn(TEXT_TESTS, operator);
  if (!path || literal === undefined || !isKnown) return undefined;
  return { path, operator: operator as Operator, literal, literalId: constant.id };
}

function pathOf({ exprKind: node }: Node): FieldPath | undefined {
  if (node.case === 'identExpr') return isFieldRoot(node.value.name) ? [node.value.name] : undefined;
  const extend = (parent: Node, step: Literal | undefined): FieldPath | undefined => {
    const path = pathOf(parent);
    return path && (typeof step === 'string' || Number.isInteger(step))
      ? [...path, step as string | number]
      : undefined;
  };
  if (node.case === 'selectExpr' && !node.value.testOnly)
    return extend(node.value.operand!, node.value.field);
  if (node.case !== 'callExpr' || node.value.function !== '_[_]') return undefined;
  return extend(node.value.args[0]!, literalOf(node.value.args[1]!));
}

function literalOf({ exprKind }: Node): Literal | undefined {
  if (exprKind.case !== 'constExpr') return undefined;
  const { case: kind, value } = exprKind.value.constantKind;
  if (kind === 'stringValue' || kind === 'doubleValue') return value;
  if (kind !== 'int64Value') return undefined;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}
