import { createInterface } from 'node:readline/promises';
import { Failure } from './failure';

/** Names and messages come from anyone, and a control character in one could rewrite the screen. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const CLEAR_LINE = '\r\x1b[K';
let showsProgress = false;

/** One line that each call replaces, and only where a person is watching. */
export function progress(text: string): void {
  if (!process.stderr.isTTY || (text === '' && !showsProgress)) return;
  process.stderr.write(CLEAR_LINE + printable(text).slice(0, (process.stderr.columns || 80) - 1));
  showsProgress = text !== '';
}

/** Results go to standard output. */
export function print(text: string): void {
  progress('');
  console.log(text);
}

/** All else goes to standard error, so that a pipe gets the results alone. */
export function tell(text: string): void {
  progress('');
  console.error(text);
}

export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY)
    throw new Failure('notConfirmed', 'Nothing was changed. Add --yes to go on without being asked.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${printable(question)} [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Failure('notConfirmed', 'Nothing was changed.');
}
