import type { Command } from 'commander';

/** Each asks `sluice complete -- WORDS`, so that it knows the commands of whichever version is installed. */
export const completionScripts = {
  bash: `_sluice() { COMPREPLY=($(sluice complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _sluice sluice`,
  zsh: `_sluice() { compadd -- $(sluice complete -- "\${(@)words[2,CURRENT]}") || _files; }
compdef _sluice sluice`,
  fish: `complete -c sluice -a '(sluice complete -- (commandline -opc)[2..] (commandline -ct | string collect -a))'`,
};

/** What may take the place of the last word: a command, a flag, or one of a flag's choices. */
export function completions(program: Command, words: string[]): string[] {
  const typed = words.at(-1) ?? '';
  const command = words
    .slice(0, -1)
    .reduce((parent, word) => parent.commands.find((child) => child.name() === word) ?? parent, program);
  const help = command.createHelp();
  const options = [...program.options, ...help.visibleOptions(command)];
  const open = options.find(({ long, required }) => required && long === words.at(-2));
  const candidates = open
    ? (open.argChoices ?? [])
    : typed.startsWith('-')
      ? options.map(({ long }) => long!)
      : help.visibleCommands(command).map((child) => child.name());
  return [...new Set(candidates)].filter((candidate) => candidate.startsWith(typed));
}
