import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { IncidentPage } from '@/components/incidents/incident-page';
import { routeNames, type RouteProps } from '@/components/live/route-names';

export const metadata: Metadata = { title: 'Incident' };

export default async function Route(props: RouteProps<'cluster' | 'finding'>): Promise<ReactNode> {
  return <IncidentPage finding={(await routeNames(props)).finding} />;
}
