/** There are no quotas, and one that would not be enforced is not stored. */
import { AlterClientQuotas, DescribeClientQuotas } from '@/lib/wire/kafka/schemas/policies';
import { errorCodes } from '../errors';
import { handler } from '../handler';

const refused = {
  errorCode: errorCodes.INVALID_REQUEST,
  errorMessage: 'Sluice enforces no quotas, so it stores none.',
};

export const describeClientQuotas = handler(DescribeClientQuotas, () => ({ entries: [] }));

export const alterClientQuotas = handler(AlterClientQuotas, ({ entries }) => ({
  entries: entries.map(({ entity, changes }) => ({
    entity,
    ...(changes.some(({ remove }) => !remove) && refused),
  })),
}));
