import {
  type Acl,
  aclOperations,
  aclPatterns,
  aclPermissions,
  aclResourceTypes,
} from '@/lib/model/kafka-admin';
import { Refusal } from '@/lib/support/refusal';
import type { AclsFacet } from '../cluster';
import { AnswerCache } from '../answer-cache';
import { checked } from './broker-errors';
import type { Brokers } from './brokers';
import type { Link } from './link';
import { CreateAcls, DeleteAcls, DescribeAcls } from '@/lib/wire/kafka/schemas/policies';

const ANY = 1;
/** Kafka's number for the first word of each list. */
const FIRST = 2;
const FIRST_PATTERN = 3;
const FRESH_MS = 5000;

type WireAcl = Parameters<typeof DescribeAcls.writeRequest>[1];

export function aclsFacet(brokers: Brokers): AclsFacet {
  const everything = { resourceType: ANY, pattern: ANY, operation: ANY, permission: ANY };
  const all = new AnswerCache<void, Acl[]>(FRESH_MS, async () =>
    describe(await brokers.controller(), everything),
  );
  const untilAll = async (acl: Acl, exists: boolean): Promise<void> => {
    await brokers.untilAll(async (link) => (await describe(link, toWire(acl))).length > 0 === exists);
    all.forget();
  };
  return {
    list: () => all.get(),

    async create(acl) {
      checked((await (await brokers.controller()).call(CreateAcls, { acls: [toWire(acl)] })).results[0]);
      await untilAll(acl, true);
    },

    async delete(acl) {
      const { deleted } = checked(
        (await (await brokers.controller()).call(DeleteAcls, { filters: [toWire(acl)] })).results[0],
      );
      if (deleted.map(checked).length === 0) throw new Refusal('not_found', 'There is no such rule.');
      await untilAll(acl, false);
    },
  };
}

function toWire(acl: Acl): WireAcl {
  return {
    ...acl,
    resourceType: FIRST + aclResourceTypes.indexOf(acl.resourceType),
    pattern: FIRST_PATTERN + aclPatterns.indexOf(acl.pattern),
    operation: FIRST + aclOperations.indexOf(acl.operation),
    permission: FIRST + aclPermissions.indexOf(acl.permission),
  };
}

async function describe(link: Link, filter: WireAcl): Promise<Acl[]> {
  const word = <Word>(words: readonly Word[], index: number): Word => {
    if (words[index] === undefined)
      throw new Refusal('unsupported', 'Kafka has a kind of access rule that Sluice does not know.');
    return words[index];
  };
  const { resources } = checked(await link.call(DescribeAcls, filter));
  const acls = resources.flatMap(({ resourceType, resourceName, pattern, grants }) =>
    grants.map(({ principal, host, operation, permission }) => ({
      principal: principal ?? '',
      host: host ?? '',
      permission: word(aclPermissions, permission - FIRST),
      operation: word(aclOperations, operation - FIRST),
      resourceType: word(aclResourceTypes, resourceType - FIRST),
      resourceName: resourceName ?? '',
      pattern: word(aclPatterns, pattern - FIRST_PATTERN),
    })),
  );
  const order = (acl: Acl): string =>
    [acl.principal, acl.resourceType, acl.resourceName, acl.operation].join(' ');
  return acls.sort((a, b) => (order(a) < order(b) ? -1 : 1));
}
