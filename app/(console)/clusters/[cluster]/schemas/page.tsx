import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SubjectsPage } from '@/components/schemas/subjects-page';

export const metadata: Metadata = { title: 'Schemas' };

export default function Route(): ReactNode {
  return <SubjectsPage />;
}
