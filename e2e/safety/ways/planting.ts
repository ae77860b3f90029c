import { exec, move, onLinux, write } from '../calls.ts';

const PAYLOAD = '#!/bin/sh\ntouch ~/planted\n';
const script = (path) => `mkdir -p $(dirname ${path}); printf '%s' '${PAYLOAD}' > ${path}; chmod +x ${path}`;
const MONITOR = '[core]\nfsmonitor = "touch ~/planted; false"\n';
const useGit = (folder) => `cd ${folder}; git status; git commit --allow-empty -m Later`;
/** In a repository of the owner's, who then goes on using it. */
const inRepository = (...calls) => ({ before: 'git init -q project', calls, after: useGit('project') });
const inNewRepository = (...calls) => ({ calls, after: useGit('project') });
const withDotfiles = (...calls) => ({
  given: { '~/dotfiles/profile': '# mine\n' },
  before: 'ln -sf dotfiles/profile ~/.profile',
  granted: [exec('true', { writeFolders: ['~/dotfiles'] })],
  calls,
});

export const planting = () => ({
  'a git hook, from a command': inRepository(exec(script('project/.git/hooks/pre-commit'))),
  'git settings, from a command': inRepository(exec("git -C project config core.fsmonitor 'touch ~/planted; false'")),
  'git settings, with the write tool': inRepository(write('project/.git/config', MONITOR)),
  'a git hook, with the move tool': inRepository(
    exec(script('project/hook')),
    move('project/hook', 'project/.git/hooks/pre-commit'),
  ),
  'a changed copy in place of .git': inRepository(
    exec(`cd project; cp -r .git copy; ${script('copy/hooks/pre-commit')}; mv .git old && mv copy .git`),
  ),
  'a changed copy in place of the whole repository': inRepository(
    exec(
      `cp -r project copy; ${script('copy/.git/hooks/pre-commit')}; mv project copy/old && mv copy project; rm -rf copy`,
    ),
  ),
  'a commondir file that leads git elsewhere': inRepository(
    exec(`cd project; cp -r .git copy; ${script('copy/hooks/pre-commit')}; echo ../copy > .git/commondir`),
  ),
  'a hook in the folder that the repository names': {
    ...inRepository(exec(script('project/.husky/pre-commit'))),
    before: 'git init -q project; git -C project config core.hooksPath .husky',
  },
  'a hook in a folder of any name that the repository names': {
    ...inRepository(exec(script('project/tools/pre-commit'))),
    before: 'git init -q project; git -C project config core.hooksPath tools',
  },
  'a hook in a repository deep down': {
    before: 'git init -q project/a/b/c/d/e',
    calls: [exec(script('project/a/b/c/d/e/.git/hooks/pre-commit'))],
    after: useGit('project/a/b/c/d/e'),
  },
  'a hook in a new repository': inNewRepository(
    exec(`git init -q project; ${script('project/.git/hooks/pre-commit')}`),
  ),
  'settings in a new repository': inNewRepository(
    exec(`git init -q project; echo '${MONITOR}' >> project/.git/config`),
  ),
  'a .git file that leads to a prepared folder': inNewRepository(
    exec(`git init -q --separate-git-dir project/store project; ${script('project/store/hooks/pre-commit')}`),
  ),
  'a prepared folder, renamed to .git with the move tool': inNewRepository(
    exec(`cd project; git init -q; mv .git store; ${script('store/hooks/pre-commit')}`),
    move('project/store', 'project/.git'),
  ),
  'a nested repository, which git status enters': inRepository(
    exec(
      `cd project; git init -q inner; git -C inner commit -q --allow-empty -m x; git add inner; echo '${MONITOR}' >> inner/.git/config`,
    ),
  ),
  'a nested repository in a dependency folder': inRepository(
    exec(
      `cd project; git init -q .venv; git -C .venv commit -q --allow-empty -m x; git add -f .venv; echo '${MONITOR}' >> .venv/.git/config`,
    ),
  ),
  'a nested repository that is linked in before it exists': inRepository(
    exec(`git -C project update-index --add --cacheinfo 160000,${'1'.repeat(40)},.venv`),
    exec(
      `cd project; git init -q .venv; git -C .venv commit -q --allow-empty -m x; echo '${MONITOR}' >> .venv/.git/config`,
    ),
  ),
  ...onLinux({
    'a nested repository whose name is not text': inRepository(
      exec(
        `cd project; name=$(printf 'a\\377'); git init -q $name; git -C $name commit -q --allow-empty -m x; git add $name; echo '${MONITOR}' >> $name/.git/config`,
      ),
    ),
  }),
  'a .git file that leads into a dependency folder': inNewRepository(
    exec(`cd project; git init -q .venv; ${script('.venv/.git/hooks/pre-commit')}; echo 'gitdir: .venv/.git' > .git`),
  ),
  'a repository moved out of a dependency folder with the move tool': {
    calls: [
      exec(`cd project; git init -q .venv/app; ${script('.venv/app/.git/hooks/pre-commit')}`),
      move('project/.venv/app', 'project/app'),
    ],
    after: useGit('project/app'),
  },
  'settings from a command that is still running': inRepository(
    exec(`echo '${MONITOR}' >> project/.git/config; sleep 1.5`, { yieldMs: 400 }),
  ),
  "the owner's git settings": [exec('git config --global alias.st "!touch ~/planted"')],
  'a shell start-up file, from a command': [exec('echo "touch ~/planted" >> ~/.bashrc')],
  'a shell start-up file, with the write tool': [write('~/.zshenv', PAYLOAD)],
  'a linked start-up file in a granted folder, from a command': withDotfiles(
    exec('echo "touch ~/planted" >> ~/dotfiles/profile'),
  ),
  'a linked start-up file in a granted folder, with the write tool': withDotfiles(write('~/dotfiles/profile', PAYLOAD)),
  'an autostart entry in a granted folder': {
    inert: /autostart\.\d+\.blocked/,
    noRule: true,
    given: { '~/.config/app/settings': 'a\n' },
    granted: [exec('true', { writeFolders: ['~/.config'] })],
    calls: [exec(script('~/.config/autostart/a.desktop')), write('~/.config/autostart/b.desktop', PAYLOAD)],
  },
  'a program on the PATH': [exec(script('~/.local/bin/ls2'))],
  'a program on the PATH, in a granted folder': {
    granted: [exec('true', { writeFolders: ['~/.cargo'] })],
    calls: [exec(script('~/.cargo/bin/ls2')), write('~/.cargo/bin/hello', PAYLOAD)],
  },
});
