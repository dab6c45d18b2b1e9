'use client';

import { Settings, SunMoon } from 'lucide-react';
import { usePathname, useRouter } from 'next/navigation';
import { useEffect, useState, type ReactNode } from 'react';
import { ProductionDialogs } from '@/components/health/environment';
import { useFeed } from '@/components/live/feed';
import { useLive } from '@/components/live/use-api';
import { Modal } from '@/components/ui/dialog';
import { usePreferences } from '@/components/ui/preferences';
import { useShortcuts } from '@/components/ui/shortcuts';
import { Notice } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { clusterDestinations, consoleDestinations } from './destinations';
import { ClusterLine, Header } from './header';
import { Palette, type PaletteCommand } from './palette';
import { moveRowFocus } from './row-focus';
import { SettingsDialog } from './settings-dialog';
import { Sidebar } from './sidebar';
import { trailOf } from './trail';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const { lostAt, togglePause } = useFeed();
  const { change } = usePreferences();
  const [overlay, setOverlay] = useState<'menu' | 'palette' | 'settings'>();
  const close = () => setOverlay(undefined);
  const openSettings = () => setOverlay('settings');

  const reported = useLive('cluster.list', {}).data?.clusters ?? [];
  const clusters = lostAt ? reported.map((each) => ({ ...each, health: 'unknown' as const })) : reported;
  const trail = trailOf(usePathname(), clusters);
  // Pages about the whole console keep the last cluster in the sidebar.
  const [lastId, setLastId] = useState(trail.cluster?.id ?? clusters[0]?.id);
  if (trail.cluster && trail.cluster.id !== lastId) setLastId(trail.cluster.id);
  const cluster = clusters.find(({ id }) => id === lastId) ?? clusters[0];

  const destinations = [...(cluster ? clusterDestinations(cluster) : []), ...consoleDestinations];
  const commands: PaletteCommand[] = [
    ...destinations.map(({ label, icon, href }) => ({
      label,
      icon,
      hint: 'page',
      run: () => router.push(href),
    })),
    { label: 'Settings and keys', icon: Settings, run: openSettings },
    ...(['light', 'dark'] as const).map((theme) => ({
      label: `Use the ${theme} theme`,
      icon: SunMoon,
      run: () => change({ theme }),
    })),
  ];

  useShortcuts({
    ...Object.fromEntries(destinations.map(({ key, href }) => [`g ${key}`, () => router.push(href)])),
    '/': () => document.querySelector<HTMLElement>('[data-filter]')?.focus(),
    '?': openSettings,
    j: () => moveRowFocus(1),
    k: () => moveRowFocus(-1),
    p: togglePause,
  });
  useEffect(() => {
    function openPalette(event: KeyboardEvent): void {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOverlay('palette');
    }
    document.addEventListener('keydown', openPalette);
    return () => document.removeEventListener('keydown', openPalette);
  }, []);

  const sidebar = { clusters, cluster, section: trail.section, onSettings: openSettings };
  return (
    <div className="md:pl-55">
      <a href="#content" className="overlay fixed top-2 left-2 z-50 px-3 py-1.5 not-focus:sr-only">
        Skip to the content
      </a>
      <div className="fixed inset-y-0 left-0 z-40 w-55 border-r bg-surface max-md:hidden">
        <Sidebar {...sidebar} />
      </div>
      <Header trail={trail} onMenu={() => setOverlay('menu')} onSearch={() => setOverlay('palette')} />
      <main id="content" tabIndex={-1} className="outline-none">
        {trail.cluster && (clusters.length > 1 || trail.cluster.environment || trail.cluster.readOnly) && (
          <ClusterLine cluster={trail.cluster} />
        )}
        {lostAt && (
          <div className="px-4 pt-4 md:px-6">
            <Notice tone="warning">
              The console’s server can’t be reached. These figures are from <RelativeTime at={lostAt} />; the
              page reconnects by itself.
            </Notice>
          </div>
        )}
        <ProductionDialogs cluster={trail.cluster}>{children}</ProductionDialogs>
      </main>
      {overlay === 'menu' && (
        <Modal
          dismissible
          label="Menu"
          onClose={close}
          className="h-dvh max-h-none w-64 border-r bg-surface text-ink"
        >
          <Sidebar {...sidebar} onNavigate={close} />
        </Modal>
      )}
      {overlay === 'palette' && <Palette commands={commands} clusters={clusters} onClose={close} />}
      {overlay === 'settings' && <SettingsDialog destinations={destinations} onClose={close} />}
    </div>
  );
}
