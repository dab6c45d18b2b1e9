import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TransactionsPage } from '@/components/transactions/transactions-page';

export const metadata: Metadata = { title: 'Transactions' };

export default function Route(): ReactNode {
  return <TransactionsPage />;
}
