export interface NewTopic {
  name: string;
  partitions?: number;
  replicas?: number;
  config?: Record<string, string>;
}

/** Settings to set, or with null to return to their default. */
export type ConfigChanges = Record<string, string | null>;

export interface ConfigEntry {
  name: string;
  /** Null when secret. */
  value: string | null;
  /** Whether the value was set here, or is inherited. */
  overridden: boolean;
  /** What it would be if it were not set here, where the cluster tells. */
  inherited?: string;
  readOnly: boolean;
  description: string | null;
}
