/** Finding out about the cluster. */
import { Api } from '../codec/api';
import {
  array,
  boolean,
  int16,
  int32,
  int64,
  int8,
  list,
  nullableList,
  nullableString,
  string,
  tagged,
  uuid,
} from '../codec/fields';

/** Kafka's mark for "not computed". */
export const authorizedOperations = int32.or(-(2 ** 31));

export const failure = { errorCode: int16, errorMessage: nullableString };

export const ApiVersions = new Api({
  key: 18,
  versions: [0, 4],
  flexibleSince: 3,
  request: { softwareName: string.since(3), softwareVersion: string.since(3) },
  response: {
    errorCode: int16,
    apis: list({ key: int16, minVersion: int16, maxVersion: int16 }),
    throttleTimeMs: int32.since(1),
    supportedFeatures: tagged(0, list({ name: string, minVersion: int16, maxVersion: int16 })),
    featuresEpoch: tagged(1, int64),
    features: tagged(2, list({ name: string, maxVersion: int16, minVersion: int16 })),
  },
});

export const Metadata = new Api({
  key: 3,
  versions: [0, 12],
  flexibleSince: 9,
  request: {
    topics: nullableList({ id: uuid.since(10), name: nullableString }),
    allowAutoTopicCreation: boolean.since(4).or(true),
    includeClusterAuthorizedOperations: boolean.since(8).until(10),
    includeTopicAuthorizedOperations: boolean.since(8),
  },
  response: {
    throttleTimeMs: int32.since(3),
    brokers: list({ nodeId: int32, host: string, port: int32, rack: nullableString.since(1) }),
    clusterId: nullableString.since(2),
    controllerId: int32.since(1).or(-1),
    topics: list({
      errorCode: int16,
      name: nullableString,
      id: uuid.since(10),
      isInternal: boolean.since(1),
      partitions: list({
        errorCode: int16,
        index: int32,
        leaderId: int32.or(-1),
        leaderEpoch: int32.since(7).or(-1),
        replicas: array(int32),
        isr: array(int32),
        offlineReplicas: array(int32).since(5),
      }),
      authorizedOperations: authorizedOperations.since(8),
    }),
    authorizedOperations: authorizedOperations.since(8).until(10),
  },
});

export const DescribeCluster = new Api({
  key: 60,
  versions: [0, 2],
  flexibleSince: 0,
  request: {
    includeAuthorizedOperations: boolean,
    endpointType: int8.since(1).or(1),
    includeFenced: boolean.since(2),
  },
  response: {
    throttleTimeMs: int32,
    ...failure,
    endpointType: int8.since(1).or(1),
    clusterId: string,
    controllerId: int32.or(-1),
    brokers: list({
      nodeId: int32,
      host: string,
      port: int32,
      rack: nullableString,
      isFenced: boolean.since(2),
    }),
    authorizedOperations,
  },
});

export const FindCoordinator = new Api({
  key: 10,
  versions: [0, 5],
  flexibleSince: 3,
  request: { key: string.until(3), keyType: int8.since(1), keys: array(string).since(4) },
  response: {
    throttleTimeMs: int32.since(1),
    errorCode: int16.until(3),
    errorMessage: nullableString.since(1).until(3),
    nodeId: int32.until(3).or(-1),
    host: string.until(3),
    port: int32.until(3).or(-1),
    coordinators: list({
      key: string,
      nodeId: int32.or(-1),
      host: string,
      port: int32.or(-1),
      errorCode: int16,
      errorMessage: nullableString,
    }).since(4),
  },
});

export const DescribeLogDirs = new Api({
  key: 35,
  versions: [1, 4],
  flexibleSince: 2,
  request: { topics: nullableList({ name: string, partitions: array(int32) }) },
  response: {
    throttleTimeMs: int32,
    errorCode: int16.since(3),
    directories: list({
      errorCode: int16,
      path: string,
      topics: list({
        name: string,
        partitions: list({ index: int32, sizeBytes: int64, offsetLag: int64, isFuture: boolean }),
      }),
      totalBytes: int64.since(4).or(-1),
      usableBytes: int64.since(4).or(-1),
    }),
  },
});

export const ElectLeaders = new Api({
  key: 43,
  versions: [0, 2],
  flexibleSince: 2,
  request: {
    electionType: int8.since(1),
    topics: nullableList({ name: string, partitions: array(int32) }),
    timeoutMs: int32,
  },
  response: {
    throttleTimeMs: int32,
    errorCode: int16.since(1),
    topics: list({
      name: string,
      partitions: list({ index: int32, errorCode: int16, errorMessage: nullableString }),
    }),
  },
});
