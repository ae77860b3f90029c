const oneOf = (...groups: string[]) => new RegExp(`^(${groups.join('|')})(\\.(exe|cmd|bat))?$`, 'i');

/** The shell's own, and harmless with any argument. */
export const HARMLESS_BUILTINS = oneOf('echo|pwd|true|false');

/** These show what their arguments name, or facts about the computer, and do nothing else. */
export const ONLY_READS = oneOf(
  'ls|cat|head|tail|wc|grep|cut|tr|cmp|stat|du|df|seq|sleep|basename|dirname|realpath|(md5|sha\\d*)sum',
  'cal|uptime|uname|arch|whoami|id|who|which|nproc|free|pgrep|lscpu|lsblk|lsusb|sensors|sw_vers|vm_stat|systeminfo|tasklist',
  'Get-(ChildItem|Content|Item|Date|Process|Service|Location|ComputerInfo|FileHash)|Test-Path|(Select|Sort|Measure)-Object|Select-String|Format-(Table|List)',
);

/** A script named as their first argument can be pinned by its hash. */
export const INTERPRETERS = oneOf('(ba|da|z|k)?sh|(python|pypy|ruby|perl|php|lua)[\\d.]*|node(js)?|rscript');

/** These run code or other programs, change files, or send anything anywhere. No rule covers them. */
export const NEVER_TRUSTED = oneOf(
  '(c|tc|fi|a)sh|pwsh|powershell|cmd|wsl|busybox|toybox|source|\\.|eval|exec|command|builtin|trap|cd|pushd|export|alias|set|hash|enable|printf|read|test|\\[',
  'env|sudo|doas|pkexec|su|runuser|xargs|find|fd|rg|time|timeout|nice|ionice|nohup|setsid|stdbuf|watch|parallel|flock|taskset|chrt|chroot|unshare|nsenter|bwrap|strace|ltrace|perf|valgrind',
  'ssh|scp|sftp|rsync|script|expect|screen|tmux|at|batch|crontab|systemd-run|launchctl|schtasks|reg|start|open|xdg-open|rundll32|mshta|msiexec|limpet',
  'luajit|tclsh|pip[\\d.]*|deno|bun|tsx|java|r|julia|osascript|[wc]script|[gmn]?awk|sed|sqlite3|psql|mysql|dc|m4|jq',
  'npm|npx|pnpm|pnpx|yarn|uvx?|pipx|poetry|conda|pytest|tox|g?make|cmake|ninja|just|task|cargo|go|mvn|gradle|dotnet|swift|bundle|rake|composer|direnv|nix.*',
  'jest|vitest|vite|eslint|prettier|docker-compose|terraform|tofu|pulumi|vagrant|ansible.*|n?vim?|ex|ed|emacs|code|less|man|gdb|lldb',
  'rm|rmdir|mv|cp|ln|dd|tee|touch|mkdir|install|truncate|shred|chmod|chown|tar|zip|unzip|7z|patch|sort|uniq|split|diff|kill|pkill|killall',
  'curl|wget|nc|ncat|netcat|socat|telnet|printenv|ps|security|secret-tool',
);

/** Their first word names only a group of commands, as in `gh pr`. */
export const GROUPS_COMMANDS = oneOf('gh|glab|aws|az|gcloud|doctl|op');

export const UNTRUSTED_SUBCOMMANDS =
  /^((docker|podman) (?!(ps|images|logs|stats|version|info)$)|kubectl (exec|run|cp|apply|create|edit|patch|debug|config|plugin|proxy)$|\S+ (run|exec|eval|shell|ssh|alias|extension|plugin|config|auth|api|install)\b)/;

/** Options that name a program, a file of more options, or a way out of the folder. */
export const UNTRUSTED_OPTION =
  /^--?\S*(config|program|exec|command|-pack|plugin|editor|pager|template|no-index|ext-diff|output=|files0|dereference|repo=|pathspec-from)/;

export const GIT_LOCAL = /^(status|log|diff|show|blame|shortlog|ls-files|rev-parse|describe|add|commit)$/;
export const GIT_REMOTE = /^(fetch|pull|push)$/;

/** For where there is no sandbox to tell: a command that probably brings in text from the network. */
export const USES_NETWORK =
  /\b(https?|ftp):\/\/|\b(curl|wget|iwr|irm|Invoke-(WebRequest|RestMethod)|WebClient|gh|glab|ssh|scp|nc|kubectl|aws|az|gcloud|npx|uvx|git\s+(clone|fetch|pull)|(npm|pnpm|yarn|pip3?|uv|cargo|go|brew|winget|apt(-get)?)\s+(i|ci|install|add|get|view|search|update))\b/i;
