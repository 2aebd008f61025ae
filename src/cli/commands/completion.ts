import { Argument, type Command } from 'commander';
import { formatExamplesHelp } from '../options.ts';
import { printToStdout } from '../terminal.ts';

/** Each shell passes the arguments typed so far to `slurmsim complete`, and adds file names of its own. */
const SCRIPTS = {
  bash: `_slurmsim() { COMPREPLY=($(slurmsim complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _slurmsim slurmsim
`,
  zsh: `_slurmsim() { compadd -- $(slurmsim complete -- "\${(@)words[2,CURRENT]}"); (( CURRENT > 2 )) && _files; }
compdef _slurmsim slurmsim
`,
  fish: `complete -c slurmsim -a '(slurmsim complete -- (commandline -opc)[2..] "$(commandline -ct)")'
`,
};

export function defineCommand(command: Command): void {
  command
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addHelpText(
      'after',
      formatExamplesHelp('completion bash >> ~/.bashrc', 'completion fish > ~/.config/fish/completions/slurmsim.fish'),
    )
    .action((shell: keyof typeof SCRIPTS) => printToStdout([SCRIPTS[shell]]));
}
