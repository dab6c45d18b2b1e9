/** Tokens' roles decide what a client may do, so these answer as a Kafka without an authorizer does. */
import { CreateAcls, DeleteAcls, DescribeAcls } from '@/lib/wire/kafka/schemas/policies';
import { errorCodes } from '../errors';
import { handler } from '../handler';

const disabled = {
  errorCode: errorCodes.SECURITY_DISABLED,
  errorMessage: 'No Authorizer is configured. Sluice gives roles to tokens instead.',
};

export const describeAcls = handler(DescribeAcls, () => disabled);
export const createAcls = handler(CreateAcls, ({ acls }) => ({ results: acls.map(() => disabled) }));
export const deleteAcls = handler(DeleteAcls, ({ filters }) => ({ results: filters.map(() => disabled) }));
