import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { UnusedTopicsPage } from '@/components/topics/unused-topics';

export const metadata: Metadata = { title: 'Unused topics' };

export default function Route(): ReactNode {
  return <UnusedTopicsPage />;
}
