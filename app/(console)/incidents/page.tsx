import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { IncidentsPage } from '@/components/incidents/incidents-page';

export const metadata: Metadata = { title: 'Incidents' };

export default function Route(): ReactNode {
  return <IncidentsPage />;
}
