'use client';

import { useMemo, useState, type ReactNode } from 'react';
import { toBase64, toHex, toRaw } from './bytes';
import { Payload } from './payload';
import { CopyButton } from '@/components/ui/copy';
import { formatBytes } from '@/components/ui/format';
import { Section } from '@/components/ui/side-panel';
import { Notice } from '@/components/ui/states';
import { Segments } from '@/components/ui/tabs';
import type { Message } from '@/lib/model/api/messages';
import { revealEscapes } from '@/lib/model/json-escapes';
import { jsonOf } from './explorer/message-fields';
import { layOutJson } from './json-layout';
import { Marked } from './marked';

/** More than this would make the page slow. Copying takes the whole value. */
const SHOWN = 64 * 1024;
const BYTES_A_LINE = 12;
const TOKEN_COLOURS = { name: 'text-accent', string: '', literal: 'text-violet', punctuation: 'text-muted' };

function hexDump(raw: Uint8Array): string {
  return Array.from({ length: Math.ceil(raw.length / BYTES_A_LINE) }, (_, line) => {
    const at = line * BYTES_A_LINE;
    const bytes = raw.subarray(at, at + BYTES_A_LINE);
    const ascii = String.fromCharCode(...bytes).replace(/[^ -~]/g, '.');
    return `${at.toString(16).padStart(4, '0')}  ${toHex(bytes).padEnd(BYTES_A_LINE * 3)} ${ascii}`;
  }).join('\n');
}

export function ValueView({ message }: { message: Message }): ReactNode {
  const { value, decoded, truncated, marks } = message;
  const text = typeof value === 'string' ? value : null;
  const json = jsonOf(message);
  const views = [...(json === null ? [] : ['JSON']), ...(text === null ? [] : ['Text']), 'Hex'];
  const [chosen, setChosen] = useState(decoded.format === 'binary' ? 'Hex' : '');
  const view = views.includes(chosen) ? chosen : (views[0] ?? 'Hex');

  const { content, length } = useMemo(() => {
    if (view === 'JSON' && json !== null) {
      const tokens = layOutJson(revealEscapes(json.slice(0, SHOWN)));
      return {
        length: json.length,
        content: tokens.map(({ kind, text }, index) => (
          <span key={index} className={TOKEN_COLOURS[kind]}>
            <Marked text={text} marks={marks} />
          </span>
        )),
      };
    }
    if (view === 'Text' && text !== null)
      return { length: text.length, content: <Marked text={text.slice(0, SHOWN)} marks={marks} /> };
    const raw = toRaw(value ?? '');
    return { length: raw.length, content: hexDump(raw.subarray(0, SHOWN)) };
  }, [view, json, text, value, marks]);

  if (!value) {
    return (
      <Section title="Value">
        <p>
          <Payload bytes={value} nullAs="tombstone" />
        </p>
      </Section>
    );
  }
  const copied = (view === 'JSON' ? json : null) ?? text;
  const actions = (
    <>
      <Segments
        small
        label="Show the value as"
        value={view}
        options={views.map((each) => [each, each])}
        onChange={setChosen}
      />
      <CopyButton
        text={copied ?? toBase64(value)}
        what={copied === null ? 'the value as base64' : 'the value'}
      />
    </>
  );
  return (
    <Section title="Value" actions={actions}>
      {decoded.problem && <Notice tone="warning">{decoded.problem}</Notice>}
      <pre
        role="group"
        aria-label="Value"
        tabIndex={0}
        className={`mono max-h-[50dvh] overflow-auto rounded-md border bg-page p-3 leading-5 ${view === 'Hex' ? '' : 'whitespace-pre-wrap wrap-anywhere'}`}
      >
        {content}
      </pre>
      {truncated && <p className="text-label text-muted">The tail brought only the start of this value.</p>}
      {length > SHOWN && (
        <p className="text-label text-muted">
          The first {formatBytes(SHOWN)} are shown. Copying takes all of it.
        </p>
      )}
    </Section>
  );
}
