import { Columns3, Group, ListFilter } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { Button } from '@/components/ui/button';
import { Section } from '@/components/ui/side-panel';
import type { Message } from '@/lib/model/api/messages';
import { allOf, type FieldPath } from '@/lib/model/field-path';
import { fromTheStart, useMessageParams } from '../params';
import { useQueryState } from 'nuqs';
import { fieldsOf } from './message-fields';

const MAX_ROWS = 200;
const MAX_LITERAL_LENGTH = 1000;
const SHOWN_LENGTH = 200;

const indent = (depth: number) => ({ paddingLeft: `${Math.min(depth, 8) * 12}px` });
const stepName = (step: FieldPath[number] | undefined) => (typeof step === 'number' ? `[${step}]` : step);

/** A message's fields as a tree. Each can become a filter, a column or a grouping. */
export function FieldTree({ message }: { message: Message }): ReactNode {
  const [params, setParams] = useMessageParams();
  const [, setTab] = useQueryState('tab');
  const canGroup = useCluster().can('log');
  const all = [...fieldsOf(message)].filter(([name, { literal }]) => name !== 'key' || literal !== 'null');
  const shown = all.slice(0, MAX_ROWS);
  // The results lie behind the panel, so it closes.
  const explore = (changes: Partial<typeof params>) =>
    void setParams({ ...changes, ...fromTheStart, message: '' }, { history: 'push' });

  return (
    <Section title="Fields">
      <ul aria-label="Fields" className="mono">
        {shown.map(([name, { path, literal }], index) => {
          const before = shown[index - 1]?.[1].path ?? [];
          const parents = path.slice(0, -1);
          const firstNew = parents.findIndex((step, depth) => step !== before[depth]);
          const isColumn = params.column.includes(name);
          return (
            <Fragment key={name}>
              {parents.map(
                (step, depth) =>
                  firstNew >= 0 &&
                  depth >= firstNew && (
                    <li key={depth} className="truncate py-0.5 text-muted" style={indent(depth)}>
                      {stepName(step)}
                    </li>
                  ),
              )}
              <li
                className="flex items-center gap-1 rounded py-px hover:bg-raised"
                style={indent(parents.length)}
              >
                <span className="mr-auto truncate">
                  <bdi className="text-accent">{stepName(path.at(-1))}</bdi>{' '}
                  <bdi>{literal.slice(0, SHOWN_LENGTH)}</bdi>
                </span>
                <Button
                  small
                  variant="ghost"
                  icon={ListFilter}
                  label={`Filter by ${name}`}
                  refusal={literal.length > MAX_LITERAL_LENGTH && 'This value is too long for a filter.'}
                  onClick={() => explore({ filter: allOf(params.filter, `${name} == ${literal}`) })}
                />
                <Button
                  small
                  variant="ghost"
                  icon={Columns3}
                  label={`Column for ${name}`}
                  aria-pressed={isColumn}
                  onClick={() =>
                    void setParams({
                      column: isColumn
                        ? params.column.filter((each) => each !== name)
                        : [...params.column, name],
                    })
                  }
                />
                {canGroup && (
                  <Button
                    small
                    variant="ghost"
                    icon={Group}
                    label={`Group by ${name}`}
                    onClick={() => {
                      void setTab('messages');
                      explore({ view: 'groups', by: name });
                    }}
                  />
                )}
              </li>
            </Fragment>
          );
        })}
      </ul>
      {all.length > MAX_ROWS && (
        <p className="text-label text-muted">The first {MAX_ROWS} fields are listed.</p>
      )}
    </Section>
  );
}
