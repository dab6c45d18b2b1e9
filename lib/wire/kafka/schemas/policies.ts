/** ACLs, quotas and stored passwords. */
import { Api } from '../codec/api';
import {
  boolean,
  bytes,
  float64,
  int32,
  int8,
  list,
  nullableList,
  nullableString,
  string,
} from '../codec/fields';
import { failure } from './cluster';

const resource = { resourceType: int8, resourceName: nullableString, pattern: int8 };
const grant = { principal: nullableString, host: nullableString, operation: int8, permission: int8 };
const aclVersions = { versions: [1, 3] as [number, number], flexibleSince: 2 };

export const DescribeAcls = new Api({
  key: 29,
  ...aclVersions,
  request: { ...resource, ...grant },
  response: { throttleTimeMs: int32, ...failure, resources: list({ ...resource, grants: list(grant) }) },
});

export const CreateAcls = new Api({
  key: 30,
  ...aclVersions,
  request: { acls: list({ ...resource, ...grant }) },
  response: { throttleTimeMs: int32, results: list(failure) },
});

export const DeleteAcls = new Api({
  key: 31,
  ...aclVersions,
  request: { filters: list({ ...resource, ...grant }) },
  response: {
    throttleTimeMs: int32,
    results: list({ ...failure, deleted: list({ ...failure, ...resource, ...grant }) }),
  },
});

const entity = list({ type: string, name: nullableString });

export const DescribeClientQuotas = new Api({
  key: 48,
  versions: [0, 1],
  flexibleSince: 1,
  request: { components: list({ type: string, matchType: int8, match: nullableString }), strict: boolean },
  response: {
    throttleTimeMs: int32,
    ...failure,
    entries: list({ entity, values: list({ key: string, value: float64 }) }),
  },
});

export const AlterClientQuotas = new Api({
  key: 49,
  versions: [0, 1],
  flexibleSince: 1,
  request: {
    entries: list({ entity, changes: list({ key: string, value: float64, remove: boolean }) }),
    validateOnly: boolean,
  },
  response: { throttleTimeMs: int32, entries: list({ ...failure, entity }) },
});

export const DescribeUserScramCredentials = new Api({
  key: 50,
  versions: [0, 0],
  flexibleSince: 0,
  request: { users: nullableList({ name: string }) },
  response: {
    throttleTimeMs: int32,
    ...failure,
    users: list({ name: string, ...failure, credentials: list({ mechanism: int8, iterations: int32 }) }),
  },
});

export const AlterUserScramCredentials = new Api({
  key: 51,
  versions: [0, 0],
  flexibleSince: 0,
  request: {
    deletions: list({ name: string, mechanism: int8 }),
    upsertions: list({
      name: string,
      mechanism: int8,
      iterations: int32,
      salt: bytes,
      saltedPassword: bytes,
    }),
  },
  response: { throttleTimeMs: int32, users: list({ name: string, ...failure }) },
});
