import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SubjectPage } from '@/components/schemas/subject-page';
import { routeNames, type RouteProps } from '@/components/live/route-names';

type Props = RouteProps<'cluster' | 'subject'>;

export async function generateMetadata(props: Props): Promise<Metadata> {
  return { title: (await routeNames(props)).subject };
}

export default async function Route(props: Props): Promise<ReactNode> {
  return <SubjectPage subject={(await routeNames(props)).subject} />;
}
