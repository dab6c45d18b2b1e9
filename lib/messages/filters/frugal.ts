/** These give a truth, a number or a time, so none builds on what another gave. */
const FRUGAL_CALLS = new Set(
  'contains double duration endsWith has in int size startsWith timestamp type uint'.split(' '),
);

/**
 * Whether an expression takes little more memory than the message that it looks at: it has no loop, and joins
 * and builds nothing. Quoted text is judged as if it were code, which can only make the answer no.
 */
export function isFrugal(expression: string): boolean {
  // A comment ends with its line, so on one line none can stand between a name and its bracket.
  if (/[+{\r\n]/.test(expression)) return false;
  return (expression.match(/[\w`]+(?=\s*\()/g) ?? []).every((name) => FRUGAL_CALLS.has(name));
}
