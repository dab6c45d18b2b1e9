'use client';

import { Plug } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { AddClusterButton } from '@/components/clusters/cluster-actions';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { PublishCommands, SampleTrafficButton } from './first-steps';
import { Button, buttonClass } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy';
import { Dialog, useDialog } from '@/components/ui/dialog';
import { Properties, Toolbar } from '@/components/ui/page';
import { Section } from '@/components/ui/side-panel';

export function Welcome(): ReactNode {
  const { id, can } = useCluster();
  return (
    <section aria-label="Getting started" className="card grid gap-x-12 gap-y-6 p-6 lg:grid-cols-2">
      <div className="flex flex-col gap-4">
        <div>
          <h2 className="text-heading font-semibold">The cluster is up, and has no topics yet</h2>
          <p className="mt-1 max-w-lg text-muted">
            Publish a message and its topic appears here.
            {can('sampleTraffic') &&
              ' Or look around with sample traffic: real producers and consumers, some healthy and some not, on topics of their own. To watch a cluster that you already run, add it.'}
          </p>
        </div>
        <Toolbar>
          <SampleTrafficButton primary />
          {can('sampleTraffic') && <AddClusterButton />}
          <Link href={links.section(id, 'topics')} className={buttonClass()}>
            Go to topics
          </Link>
        </Toolbar>
        <Addresses />
      </div>
      <Section title="Publish a first message">
        <PublishCommands />
      </Section>
    </section>
  );
}

export function ConnectButton(): ReactNode {
  const { can } = useCluster();
  const [dialog, open] = useDialog();
  const show = () =>
    open((props) => (
      <Dialog wide title="Client addresses" {...props}>
        <Addresses />
        <PublishCommands />
        {can('sampleTraffic') && (
          <div>
            <SampleTrafficButton />
          </div>
        )}
      </Dialog>
    ));
  return (
    <>
      <Button icon={Plug} onClick={show}>
        Client addresses
      </Button>
      {dialog}
    </>
  );
}

function Addresses(): ReactNode {
  const { addresses, traits } = useCluster();
  return (
    <Properties
      entries={traits.addresses.map(({ id, label }) => {
        const address = [addresses[id] ?? []].flat().join(',');
        return (
          address !== '' && [
            label,
            <span key={id} className="mono flex items-center gap-1">
              {address} <CopyButton text={address} what={`the address for ${label}`} />
            </span>,
          ]
        );
      })}
    />
  );
}
