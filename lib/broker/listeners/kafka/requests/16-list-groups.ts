import { coordinatorOf } from '../coordinators';
import { handler } from '../handler';
import { ListGroups } from '@/lib/wire/kafka/schemas/groups';

export const listGroups = handler(ListGroups, ({ states, types }, { broker, guard, nodeId, endpoints }) => {
  const running = endpoints();
  const [wantsState, wantsType] = [filterOf(states), filterOf(types)];
  return {
    groups: [...broker.groups.all]
      .map(([groupId, { protocolType, state, type }]) => ({ groupId, protocolType, state, type }))
      .filter(
        ({ groupId, state, type }) =>
          coordinatorOf(groupId, running)?.nodeId === nodeId &&
          wantsState(state) &&
          wantsType(type) &&
          guard.allowsGroup(groupId),
      ),
  };
});

/** Clients differ on `PreparingRebalance` and `PREPARING_REBALANCE`. An empty filter passes everything. */
function filterOf(words: string[]): (word: string) => boolean {
  const plain = (word: string): string => word.toLowerCase().replaceAll('_', '');
  const wanted = new Set(words.map(plain));
  return (word) => wanted.size === 0 || wanted.has(plain(word));
}
