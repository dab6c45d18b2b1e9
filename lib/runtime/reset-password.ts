import { openUsers } from '@/lib/access/gate';
import { issueReset } from '@/lib/access/reset-links';
import { Refusal } from '@/lib/support/refusal';
import { few } from '@/lib/support/words';
import { consoleUrl } from './http-server';
import type { Settings } from './settings';
import { addressFile, stateDirectoryOf } from './state-directory';

export async function resetPassword(settings: Settings, typedName: string): Promise<void> {
  const directory = stateDirectoryOf(settings.dataDir);
  const name = typedName.toLowerCase();
  const users = await openUsers(directory);
  const user = users.find(name);
  if (!user) {
    const names = users.all.map((other) => other.name);
    const known = names.length > 0 ? `It has ${few(names)}.` : 'It has no users: check --data-dir.';
    throw new Refusal('not_found', `${settings.dataDir} has no user "${name}". ${known}`);
  }
  const url = settings.publicUrl ?? (await addressFile(directory).load())?.url ?? consoleUrl(settings);
  const link = `${url}/reset#${await issueReset(directory, user)}`;
  console.log(`With this link ${name} can choose a new password, once, within an hour:\n\n  ${link}`);
}
