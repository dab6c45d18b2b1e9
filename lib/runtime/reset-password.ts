import { openUsers } from '@/lib/access/gate';
import { issueReset } from '@/lib/access/reset-links';
import { Refusal } from '@/lib/support/refusal';
import { few } from '@/lib/support/words';
import { consoleUrl } from './http-server';
import type { Settings } from './settings';
import { stateDirectoryOf } from './state-directory';

export async function resetPassword(settings: Settings, typedName: string): Promise<void> {
  const directory = stateDirectoryOf(settings.dataDir);
  const name = typedName.toLowerCase();
  const names = (await openUsers(directory)).all.map((user) => user.name);
  if (!names.includes(name)) {
    const known = names.length > 0 ? `It has ${few(names)}.` : 'It has no users: check --data-dir.';
    throw new Refusal('not_found', `${settings.dataDir} has no user "${name}". ${known}`);
  }
  const link = `${settings.publicUrl ?? consoleUrl(settings)}/reset#${await issueReset(directory, name)}`;
  console.log(`With this link ${name} can choose a new password, once, within an hour:\n\n  ${link}`);
}
