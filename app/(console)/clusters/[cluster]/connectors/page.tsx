import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ConnectorsPage } from '@/components/connect/connectors-page';

export const metadata: Metadata = { title: 'Connectors' };

export default function Route(): ReactNode {
  return <ConnectorsPage />;
}
