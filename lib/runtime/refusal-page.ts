import { escape } from 'es-toolkit';

/** Programs may accept `text/html` too, but only a browser that opens a page asks for this. */
export const opensPage = (accept: string | null | undefined): boolean =>
  accept?.includes('application/xhtml+xml') ?? false;

/** What a person gets in place of an error's JSON. It needs none of the console's files. */
export function refusalPage(message: string, { reloads }: { reloads: boolean }): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
${reloads ? '<meta http-equiv="refresh" content="1">' : ''}
<title>Sluice</title>
<main>
<h1>${reloads ? 'One moment' : 'Sluice could not do that'}</h1>
<p>${escape(message)}</p>
<p>${reloads ? 'This page reloads by itself.' : 'Close this tab, or go back, to return to the console.'}</p>
</main>
</html>
`;
}
