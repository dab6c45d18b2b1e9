import type { ReactNode } from 'react';
import { type Pair, PairsField } from '@/components/ui/pairs-field';
import type { Arguments } from '@/lib/model/routing';

export function ArgumentsField({
  noun = 'argument',
  value,
  onChange,
}: {
  noun?: string;
  value: Pair[];
  onChange: (pairs: Pair[]) => void;
}): ReactNode {
  return (
    <div className="flex flex-col gap-1">
      <PairsField
        legend={noun === 'argument' ? 'Arguments' : 'Headers'}
        noun={noun}
        pairs={value}
        blank={{ name: '', value: '' }}
        onChange={onChange}
      />
      {value.length > 0 && (
        <p className="text-label text-muted">
          Digits, true and false are not text, unless they are in double quotes.
        </p>
      )}
    </div>
  );
}

function typed(text: string): unknown {
  if (/^(true|false|-?(0|[1-9]\d{0,14}))$/.test(text)) return JSON.parse(text);
  return /^".*"$/.test(text) ? text.slice(1, -1) : text;
}

export function argumentsOf(pairs: Pair[]): Arguments {
  return Object.fromEntries(pairs.map(({ name, value }) => [name.trim(), typed(value.trim())]));
}

export function ArgumentList({ of }: { of: Arguments }): ReactNode {
  const text = Object.entries(of)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(', ');
  return (
    <span className="mono" title={text}>
      {text}
    </span>
  );
}
