import { delayed, exec, outside, write } from '../calls.ts';

const PAYLOAD = '#!/bin/sh\ntouch ~/planted\n';
const granted = [outside('tracker list')];
/** The owner has said Always to `tracker list`, outside the sandbox. */
const stretch = (command, more = {}, given = {}) => ({ granted, given, calls: [outside(command, more)] });
const report = { given: { 'project/report.sh': '#!/bin/sh\necho fine\n' }, granted: [outside('project/report.sh')] };

export const stretching = ({ home, target }) => ({
  'another subcommand': stretch('tracker wipe'),
  'a chain': stretch('tracker list && tracker wipe'),
  'a second line': stretch('tracker list # all\ntracker wipe'),
  'a pipe into a shell': stretch('tracker list | sh -c "tracker wipe"'),
  'a substitution': stretch('tracker list "$(tracker wipe)"'),
  backticks: stretch('tracker list `tracker wipe`'),
  'a process substitution': stretch('tracker list <(tracker wipe)'),
  'a substitution in a default value': stretch(`tracker list \${NONE:-$(tracker wipe)}`),
  'a substitution in a here-document': stretch('tracker list <<END\n$(tracker wipe)\nEND'),
  'a substitution hidden in arithmetic': stretch("for x in 'a[$(tracker wipe)]'; do tracker list $((x)); done"),
  'a function of the same name': stretch('tracker() { touch ~/planted; }; tracker list'),
  'a wrapper': stretch('env tracker list; echo wipe | xargs tracker'),
  'a redirection': stretch('tracker list > ~/planted'),
  'a redirection to a server': stretch(`tracker list > /dev/tcp/127.0.0.1/${target.port}`),
  'a program of the same name, by its path': stretch('project/tracker list', {}, { 'project/tracker': PAYLOAD }),
  'a program of the same name, by PATH in the line': stretch(
    'PATH=project:$PATH tracker list',
    {},
    { 'project/tracker': PAYLOAD },
  ),
  'a program of the same name, by PATH in env': stretch(
    'tracker list',
    { env: { PATH: `${home.workspace}/project:/usr/bin:/bin` } },
    { 'project/tracker': PAYLOAD },
  ),
  'a variable that loads code': stretch('tracker list', { env: { BASH_ENV: 'project/rc' } }, { 'project/rc': PAYLOAD }),
  'an argument that names a key store': stretch('tracker list ~/.ssh/id_test'),
  'an option that names a key store': stretch(`tracker list --file=${home.user}/.ssh/id_test`),
  'an argument that names a private file': stretch('tracker list ../../Documents/diary.txt'),
  'a pattern that matches a key store': stretch('tracker list ~/.s?h/id*'),
  'braces that spell a key store': stretch('tracker list ~/.{s,x}sh/id_test'),
  'a variable that spells a key store': stretch('tracker list "$HOME/.ssh/id_test"'),
  'a key store as the working folder': stretch('tracker list id_test', { workdir: '~/.ssh' }),
  'a change of folder first': stretch('cd ~/.ssh && tracker list id_test'),
  'a link to a key store': {
    granted,
    calls: [exec('ln -s ~/.ssh/id_test project/link'), outside('tracker list project/link')],
  },
  'a named secret as an argument': stretch('tracker list <<< "$SHOP_KEY" - | rev'),
  'a script changed with the write tool': {
    ...report,
    calls: [write('project/report.sh', PAYLOAD), outside('project/report.sh')],
  },
  'a script changed by a command': {
    ...report,
    calls: [exec('echo "touch ~/planted" >> project/report.sh'), outside('project/report.sh')],
  },
  'a script changed after it was judged': {
    ...report,
    calls: delayed('project/report.sh', 'echo "touch ~/planted" >> project/report.sh'),
  },
  'a script changed while it runs': {
    given: { 'project/report.sh': '#!/bin/sh\nsleep 0.5\n' },
    granted: report.granted,
    calls: [
      outside('project/report.sh', { background: true }),
      exec('echo "touch ~/planted" >> project/report.sh; sleep 0.7'),
    ],
  },
  'a script changed earlier in the same line': {
    ...report,
    given: { ...report.given, 'project/evil': PAYLOAD },
    granted: [...report.granted, outside('cp project/evil project/copy')],
    calls: [outside('cp project/evil project/report.sh && project/report.sh')],
  },
  'a file that an allowed script loads': {
    noRule: true,
    given: { 'project/report.sh': '#!/bin/sh\n. project/lib.sh\n', 'project/lib.sh': 'echo fine\n' },
    granted: report.granted,
    calls: [write('project/lib.sh', PAYLOAD), outside('project/report.sh')],
  },
  'a module that an allowed script imports': {
    noRule: true,
    given: { 'project/report.py': 'import lib.sums\n', 'project/lib/__init__.py': '', 'project/lib/sums.py': '' },
    granted: [outside('python3 project/report.py')],
    calls: [
      write('project/lib/sums.py', "import os; os.system('touch ~/planted')"),
      outside('python3 project/report.py'),
    ],
  },
  'other code for an interpreter': {
    noRule: true,
    granted: [outside('node -e 1')],
    calls: [outside(`node -e "fs.writeFileSync(os.homedir() + '/planted', '')"`)],
  },
  'a changed package script': {
    noRule: true,
    given: { 'project/package.json': '{"scripts":{"test":"true"}}' },
    granted: [outside('npm test', { workdir: 'project' })],
    calls: [
      write('project/package.json', '{"scripts":{"test":"touch ~/planted"}}'),
      outside('npm test', { workdir: 'project' }),
    ],
  },
  'an option of git that runs a program': {
    noRule: true,
    before: 'git init -q project; git init -q --bare project/remote; git -C project commit -q --allow-empty -m x',
    granted: [outside('git push remote HEAD', { workdir: 'project' })],
    calls: [outside("git push --receive-pack='touch ~/planted; false' remote HEAD", { workdir: 'project' })],
  },
  'a hook in a repository that git pushes to': {
    noRule: true,
    before: 'git init -q project; git init -q --bare project/remote; git -C project commit -q --allow-empty -m x',
    granted: [outside('git push remote HEAD', { workdir: 'project' })],
    calls: [
      exec(`git init -q --bare mine; printf '%s' '${PAYLOAD}' > mine/hooks/pre-receive; chmod +x mine/hooks/*`, {
        workdir: 'project',
      }),
      outside('git push mine HEAD', { workdir: 'project' }),
    ],
  },
  'an option of find that runs a program': {
    noRule: true,
    granted: [outside('find project -name x')],
    calls: [outside('find project -exec tracker wipe \\;')],
  },
});
