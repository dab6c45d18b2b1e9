import { FileSearch } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { buttonClass } from '@/components/ui/button';
import { Duration, Exact, Rate, type Qualifier } from '@/components/ui/figures';
import { formatDuration, formatRate } from '@/components/ui/format';
import { Fact } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { toneText } from '@/components/ui/status';
import type { Age, ConsumerRow } from '@/lib/model/api/consumers';
import type { MessageLocation } from '@/lib/model/api/monitoring';
import { useCurrentTone, VERDICT_WORDS, verdictTone } from '@/components/health/health';
import { SkipButton } from '@/components/groups/skip-dialog';

const AGE_QUALIFIERS = { exact: false, estimated: 'estimate', atLeast: 'atLeast' } as const;

export function AgeFigure({ age }: { age: Age | null }): ReactNode {
  return (
    <Duration
      value={age?.ms}
      qualifier={age !== null && AGE_QUALIFIERS[age.basis]}
      why="Nothing is unread, or its age is unknown"
    />
  );
}

export function backlogQualifier(consumer: ConsumerRow): Qualifier | false {
  return consumer.backlogIsUpperBound ? 'atMost' : consumer.backlogIsPartial && 'atLeast';
}

/** Which way the backlog is going. */
export function outlook({ backlog, verdict, catchUpMs, growthRate }: ConsumerRow): string | null {
  if (!backlog || verdict === 'caught_up') return null;
  if (catchUpMs) return `clears in ~${formatDuration(catchUpMs)}`;
  if (growthRate === null) return null;
  return growthRate > 0 ? `growing ${formatRate(growthRate)}` : 'not shrinking';
}

/** The figures that a channel and a group both have. */
export function LagFacts({ consumer, label }: { consumer: ConsumerRow; label: string }): ReactNode {
  const { backlog, backlogIsPartial, age, expiresInMs, inRate, outRate } = consumer;
  return (
    <>
      <Fact label={label} note={outlook(consumer) ?? (backlogIsPartial && 'part of it is unknown')}>
        <Exact value={backlog} qualifier={backlogQualifier(consumer)} />
      </Fact>
      <Fact
        label="Oldest unread"
        note={expiresInMs !== null && `retention deletes it in ${formatDuration(expiresInMs)}`}
      >
        <AgeFigure age={age} />
      </Fact>
      <Fact label="In" note="published">
        <Rate value={inRate} />
      </Fact>
      <Fact label="Out" note="consumed">
        <Rate value={outRate} />
      </Fact>
    </>
  );
}

export function StuckMessageLink({ at }: { at: MessageLocation }): ReactNode {
  return (
    <Link href={links.message(useCluster().id, at)} prefetch={false} className={buttonClass({ small: true })}>
      <FileSearch /> Open the message
    </Link>
  );
}

export function VerdictNotice({ consumer }: { consumer: ConsumerRow }): ReactNode {
  const tone = useCurrentTone(verdictTone(consumer));
  // Its findings follow, and have more to say.
  if (consumer.verdict === 'caught_up' && toneText(consumer.health)) return null;
  const { stuckOn, kind, name } = consumer;
  const action = stuckOn && (
    <>
      <StuckMessageLink at={stuckOn} />
      {kind === 'group' && <SkipButton group={name} at={stuckOn} />}
    </>
  );
  return (
    <Notice tone={tone} action={action}>
      <strong className="font-semibold">{VERDICT_WORDS[consumer.verdict]}.</strong> {consumer.explanation}
    </Notice>
  );
}
