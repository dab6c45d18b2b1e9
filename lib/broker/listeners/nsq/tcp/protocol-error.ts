type FatalCode =
  | 'E_INVALID'
  | 'E_BAD_PROTOCOL'
  | 'E_BAD_TOPIC'
  | 'E_BAD_CHANNEL'
  | 'E_BAD_MESSAGE'
  | 'E_BAD_BODY'
  | 'E_IDENTIFY_FAILED'
  | 'E_PUB_FAILED'
  | 'E_MPUB_FAILED'
  | 'E_DPUB_FAILED'
  | 'E_SUB_FAILED'
  | 'E_AUTH_DISABLED'
  | 'E_AUTH_FIRST'
  | 'E_AUTH_FAILED'
  | 'E_UNAUTHORIZED';

/** An error that ends the connection. Its message is the text of the error frame. */
export class ProtocolError extends Error {
  override readonly name = 'ProtocolError';

  constructor(
    readonly code: FatalCode,
    detail?: string,
  ) {
    super(detail ? `${code} ${detail}` : code);
  }
}
