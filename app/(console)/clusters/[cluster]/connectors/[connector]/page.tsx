import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ConnectorPage } from '@/components/connect/connector-page';
import { routeNames, type RouteProps } from '@/components/live/route-names';

type Props = RouteProps<'cluster' | 'connector'>;

export async function generateMetadata(props: Props): Promise<Metadata> {
  return { title: (await routeNames(props)).connector };
}

export default async function Route(props: Props): Promise<ReactNode> {
  return <ConnectorPage id={(await routeNames(props)).connector} />;
}
