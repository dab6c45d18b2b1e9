/** Where the listeners report what no client can be told. */
export interface BrokerLog {
  warn(message: string): void;
  error(error: unknown): void;
}
