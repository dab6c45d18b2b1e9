import { ApiError } from '@/lib/model/api/client';

export const exitCodes = {
  failed: 1,
  usage: 2,
  drift: 3,
  notFound: 4,
  notAllowed: 5,
  unreachable: 6,
  notConfirmed: 7,
  awaitingApproval: 8,
} as const;

/** Ends a command with a message and an exit code. */
export class Failure extends Error {
  constructor(
    readonly kind: keyof typeof exitCodes,
    message: string,
  ) {
    super(message);
  }
}

const kindsByStatus: Record<number, Failure['kind']> = {
  400: 'usage',
  401: 'notAllowed',
  403: 'notAllowed',
  404: 'notFound',
};

export function exitCodeOf(error: unknown): number {
  if (error instanceof Failure) return exitCodes[error.kind];
  if (!(error instanceof ApiError)) return exitCodes.failed;
  if (error.code === 'approval_required') return exitCodes.awaitingApproval;
  if (error.code === 'unavailable') return exitCodes.unreachable;
  return exitCodes[kindsByStatus[error.status] ?? 'failed'];
}
