/** Moving replicas between nodes. */
import { Api } from '../codec/api';
import { array, int32, list, nullableArray, nullableList, string } from '../codec/fields';
import { failure } from './cluster';

export const AlterPartitionReassignments = new Api({
  key: 45,
  versions: [0, 0],
  flexibleSince: 0,
  request: {
    timeoutMs: int32,
    topics: list({ name: string, partitions: list({ index: int32, replicas: nullableArray(int32) }) }),
  },
  response: {
    throttleTimeMs: int32,
    ...failure,
    topics: list({ name: string, partitions: list({ index: int32, ...failure }) }),
  },
});

export const ListPartitionReassignments = new Api({
  key: 46,
  versions: [0, 0],
  flexibleSince: 0,
  request: { timeoutMs: int32, topics: nullableList({ name: string, partitions: array(int32) }) },
  response: {
    throttleTimeMs: int32,
    ...failure,
    topics: list({
      name: string,
      partitions: list({
        index: int32,
        replicas: array(int32),
        adding: array(int32),
        removing: array(int32),
      }),
    }),
  },
});
