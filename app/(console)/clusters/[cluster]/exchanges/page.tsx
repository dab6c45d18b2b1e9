import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ExchangesPage } from '@/components/exchanges/exchanges-page';

export const metadata: Metadata = { title: 'Exchanges' };

export default function Route(): ReactNode {
  return <ExchangesPage />;
}
