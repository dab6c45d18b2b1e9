/** Clients log in with tokens, which only the console makes. */
import { AlterUserScramCredentials, DescribeUserScramCredentials } from '@/lib/wire/kafka/schemas/policies';
import { errorCodes } from '../errors';
import { handler } from '../handler';

const errorMessage = 'Sluice has no SCRAM users. Create a token in the console, and log in with that.';

export const describeUserScramCredentials = handler(DescribeUserScramCredentials, ({ users }) => ({
  users: users?.map(({ name }) => ({ name, errorCode: errorCodes.RESOURCE_NOT_FOUND, errorMessage })),
}));

export const alterUserScramCredentials = handler(AlterUserScramCredentials, ({ deletions, upsertions }) => ({
  users: [
    ...deletions.map(({ name }) => ({ name, errorCode: errorCodes.RESOURCE_NOT_FOUND, errorMessage })),
    ...upsertions.map(({ name }) => ({ name, errorCode: errorCodes.INVALID_REQUEST, errorMessage })),
  ],
}));
