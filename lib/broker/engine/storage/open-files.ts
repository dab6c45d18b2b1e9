/** Files and sockets draw on one limit of the system's, `ulimit -n`. */
const MAX_CACHED_FILES = 2048;
/** For the console, Node itself, and directories that are being flushed. */
const SPARE_HANDLES = 128;

type Report = { userLimits?: { open_files?: { soft: number | 'unlimited' } } };

let systemLimit: number | undefined;

/** Windows reports no limit. */
function handleLimit(): number {
  return (systemLimit ??=
    Number((process.report.getReport() as Report).userLimits?.open_files?.soft) || Infinity);
}

export function maxCachedFiles(): number {
  return Math.min(MAX_CACHED_FILES, Math.floor(handleLimit() / 4));
}

/** On all of the broker's ports together. */
export function maxConnections(): number {
  return Math.max(16, handleLimit() - maxCachedFiles() - SPARE_HANDLES);
}

export function isOutOfHandles(error: unknown): boolean {
  return ['EMFILE', 'ENFILE'].includes((error as NodeJS.ErrnoException).code ?? '');
}
