import { attemptAsync, groupWording } from '../errors';
import { handler } from '../handler';
import { DeleteGroups } from '@/lib/wire/kafka/schemas/groups';

export const deleteGroups = handler(DeleteGroups, async ({ groupIds }, { broker, guard, audited }) => {
  const remove = (group: string): Promise<void> =>
    audited({ action: 'group.delete', group }, () => {
      guard.requireGroup(group);
      return broker.groups.delete(group);
    });
  return {
    groups: await Promise.all(
      [...new Set(groupIds)].map((groupId) => attemptAsync({ groupId }, () => remove(groupId), groupWording)),
    ),
  };
});
