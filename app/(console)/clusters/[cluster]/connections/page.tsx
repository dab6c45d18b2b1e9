import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ConnectionsPage } from '@/components/exchanges/connections-page';

export const metadata: Metadata = { title: 'Connections' };

export default function Route(): ReactNode {
  return <ConnectionsPage />;
}
