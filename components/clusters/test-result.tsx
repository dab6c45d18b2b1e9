import { useEffect, useRef, type ReactNode } from 'react';
import { StatusIcon, toneText, type Tone } from '@/components/ui/status';
import type { ConnectionTest, TestStep } from '@/lib/model/api/cluster-settings';

const STEPS: Record<TestStep['step'], string> = {
  name: 'Name',
  port: 'Port',
  tls: 'TLS',
  login: 'Login',
  permission: 'Permission',
  advertised: 'Advertised addresses',
};
const TONES: Record<TestStep['outcome'], Tone> = { passed: 'ok', failed: 'critical', skipped: 'unknown' };

export function TestResult({ test }: { test: ConnectionTest }): ReactNode {
  const element = useRef<HTMLElement>(null);
  useEffect(() => void element.current?.scrollIntoView({ block: 'nearest' }), [test]);
  return (
    <section
      ref={element}
      role="status"
      aria-label="Connection test"
      className="flex flex-col gap-2 rounded-md border p-3"
    >
      {test.parts.map(({ label, steps }) => {
        const failed = steps.find(({ outcome }) => outcome === 'failed');
        return (
          <div key={label}>
            <h3 className="mb-1 font-semibold">
              {failed ? `${label} failed at this step: ${STEPS[failed.step]}` : `${label} works`}
            </h3>
            <ol className="flex flex-col gap-1">
              {steps.map(({ step, outcome, message }) => (
                <li key={step} className="flex gap-2">
                  <StatusIcon tone={TONES[outcome]} label={outcome} />
                  <span className="w-24 shrink-0 font-medium sm:w-36">{STEPS[step]}</span>
                  <span className={`min-w-0 wrap-anywhere ${toneText(TONES[outcome]) ?? 'text-muted'}`}>
                    {message}
                  </span>
                </li>
              ))}
            </ol>
          </div>
        );
      })}
    </section>
  );
}
