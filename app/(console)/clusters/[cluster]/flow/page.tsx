import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { FlowPage } from '@/components/flow/flow-page';

export const metadata: Metadata = { title: 'Flow' };

export default function Route(): ReactNode {
  return <FlowPage />;
}
