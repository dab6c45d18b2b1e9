/** Administering topics and their settings. */
import { Api } from '../codec/api';
import {
  array,
  boolean,
  int16,
  int32,
  int8,
  list,
  nullableArray,
  nullableList,
  nullableString,
  string,
  uuid,
} from '../codec/fields';

export const CreateTopics = new Api({
  key: 19,
  versions: [2, 7],
  flexibleSince: 5,
  request: {
    topics: list({
      name: string,
      partitionCount: int32.or(-1),
      replicationFactor: int16.or(-1),
      assignments: list({ index: int32, nodeIds: array(int32) }),
      configs: list({ name: string, value: nullableString }),
    }),
    timeoutMs: int32,
    validateOnly: boolean,
  },
  response: {
    throttleTimeMs: int32,
    topics: list({
      name: string,
      id: uuid.since(7),
      errorCode: int16,
      errorMessage: nullableString,
      partitionCount: int32.since(5).or(-1),
      replicationFactor: int16.since(5).or(-1),
      configs: nullableList({
        name: string,
        value: nullableString,
        readOnly: boolean,
        source: int8,
        isSensitive: boolean,
      })
        .since(5)
        .or([]),
    }),
  },
});

export const DeleteTopics = new Api({
  key: 20,
  versions: [1, 6],
  flexibleSince: 4,
  request: {
    topics: list({ name: nullableString, id: uuid }).since(6),
    names: array(string).until(5),
    timeoutMs: int32,
  },
  response: {
    throttleTimeMs: int32,
    topics: list({
      name: nullableString,
      id: uuid.since(6),
      errorCode: int16,
      errorMessage: nullableString.since(5),
    }),
  },
});

export const CreatePartitions = new Api({
  key: 37,
  versions: [0, 3],
  flexibleSince: 2,
  request: {
    topics: list({ name: string, count: int32, assignments: nullableList({ nodeIds: array(int32) }) }),
    timeoutMs: int32,
    validateOnly: boolean,
  },
  response: {
    throttleTimeMs: int32,
    topics: list({ name: string, errorCode: int16, errorMessage: nullableString }),
  },
});

export const resourceTypes = { topic: 2, broker: 4 } as const;
export const configOperations = { set: 0, delete: 1, append: 2, subtract: 3 } as const;

export const DescribeConfigs = new Api({
  key: 32,
  versions: [1, 4],
  flexibleSince: 4,
  request: {
    resources: list({ type: int8, name: string, keys: nullableArray(string) }),
    includeSynonyms: boolean,
    includeDocumentation: boolean.since(3),
  },
  response: {
    throttleTimeMs: int32,
    resources: list({
      errorCode: int16,
      errorMessage: nullableString,
      type: int8,
      name: string,
      configs: list({
        name: string,
        value: nullableString,
        readOnly: boolean,
        source: int8,
        isSensitive: boolean,
        synonyms: list({ name: string, value: nullableString, source: int8 }),
        type: int8.since(3),
        documentation: nullableString.since(3),
      }),
    }),
  },
});

const alteredResources = {
  throttleTimeMs: int32,
  resources: list({ errorCode: int16, errorMessage: nullableString, type: int8, name: string }),
};

export const AlterConfigs = new Api({
  key: 33,
  versions: [0, 2],
  flexibleSince: 2,
  request: {
    resources: list({ type: int8, name: string, configs: list({ name: string, value: nullableString }) }),
    validateOnly: boolean,
  },
  response: alteredResources,
});

export const IncrementalAlterConfigs = new Api({
  key: 44,
  versions: [0, 1],
  flexibleSince: 1,
  request: {
    resources: list({
      type: int8,
      name: string,
      configs: list({ name: string, operation: int8, value: nullableString }),
    }),
    validateOnly: boolean,
  },
  response: alteredResources,
});
