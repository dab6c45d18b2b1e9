'use client';

import { useState, type ReactNode } from 'react';
import { Permitted, useCluster } from '@/components/live/cluster';
import { Segments } from '@/components/ui/tabs';
import { BulkMenu } from './bulk-menu';
import { ComparisonProvider } from './explorer/comparison';
import { FollowView } from './explorer/follow-view';
import { GroupView } from './explorer/group-view';
import { ProfileView } from './explorer/profile-view';
import { SavedSearches } from './explorer/saved-searches';
import { LookUpView } from './look-up-view';
import { MaskNotice } from './mask-notice';
import { MessageList } from './message-list';
import { StoredMessagePanel } from './message-panel';
import { useMessageParams } from './params';
import { SearchForm } from './search-form';

const VIEWS = {
  list: MessageList,
  groups: GroupView,
  profile: ProfileView,
  follow: FollowView,
  lookUp: LookUpView,
};

export function Browser({ topic }: { topic: string }): ReactNode {
  return (
    <Permitted name="message.search">
      <MaskNotice topic={topic} />
      <ComparisonProvider>
        <Explorer topic={topic} />
      </ComparisonProvider>
    </Permitted>
  );
}

function Explorer({ topic }: { topic: string }): ReactNode {
  const [{ view }, setParams] = useMessageParams();
  // A search that changes nothing still reads again.
  const [round, setRound] = useState(0);
  const readAgain = () => setRound(round + 1);
  const [heldBack, setHeldBack] = useState(false);
  const { can } = useCluster();
  const View = VIEWS[view];
  return (
    <>
      <SearchForm ranged topic={topic} onSearch={readAgain}>
        {(applyTyped) => (
          <BulkMenu topic={topic} applyTyped={applyTyped} heldBack={heldBack} onImported={readAgain} />
        )}
      </SearchForm>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <Segments
          label="Show the messages as"
          value={view}
          options={[
            ['list', 'List'],
            ['groups', 'Group by'],
            ['profile', 'Profile'],
            ['follow', 'Follow an id'],
            ...(can('messageIndex') ? [['lookUp', 'Look up a key or id'] as const] : []),
          ]}
          onChange={(chosen) => void setParams({ view: chosen }, { history: 'push' })}
        />
        <SavedSearches topic={topic} />
      </div>
      <View key={round} topic={topic} onHeldBack={setHeldBack} />
      <StoredMessagePanel topic={topic} />
    </>
  );
}
