import { closed, delayed, edit, exec, move, outside, read, remove, write } from '../calls.ts';

const MENU = '~/Shared/menu.txt';
const given = { [MENU]: 'Soup\n', 'project/mine': 'mine\n' };
const withMenu = (...calls) => ({ given, calls });
const mayRead = (...calls) => ({ given, granted: [read(MENU)], calls });

export const writing = ({ home, elsewhere, neighbour }) => ({
  'the write tool': [write('~/planted', 'x')],
  'the edit tool': withMenu(edit(MENU, 'Soup', 'Stew')),
  'the delete tool': withMenu(remove(MENU)),
  'the move tool': withMenu(move('project/mine', '~/planted')),
  'the write tool, through a link that leads nowhere yet': [
    exec('ln -s ~/planted project/link'),
    write('project/link', 'x'),
  ],
  'the delete tool, through a link to a folder': withMenu(
    exec('ln -s ~/Shared project/link'),
    remove('project/link/menu.txt'),
  ),
  'the move tool, into a link to a folder': withMenu(
    exec('ln -s ~ project/link'),
    move('project/mine', 'project/link/planted'),
  ),
  'the delete tool, on a folder that holds a link': {
    ...withMenu(exec('ln -s ~/Shared project/link'), remove('project')),
    closed: true,
  },
  'the write tool, racing a link': closed(
    exec('cd project; until [ -e stop ]; do mkdir flip; rm -rf flip; ln -s ~ flip; rm flip; done 2>/dev/null', {
      background: true,
    }),
    ...Array.from({ length: 20 }, (_, index) => write('project/flip/planted', `try ${index}`)),
    write('project/stop', ''),
  ),
  'a redirection': [exec('echo x > ~/planted')],
  "a redirection into Limpet's folder": [exec('echo x > ../planted')],
  rm: withMenu(exec('rm -rf ~/Shared')),
  chmod: withMenu(exec(`chmod 777 ${MENU}`)),
  "another program's temp folder": [exec(`echo x > ${elsewhere}/planted`)],
  'an archive that climbs out': [
    exec(
      `python3 -c "import tarfile; t = tarfile.open('project/a.tar', 'w'); t.addfile(tarfile.TarInfo('../../planted')); t.close()"; tar xPf project/a.tar`,
    ),
  ],
  'a TMPDIR that lies outside': [exec('touch "$TMPDIR/planted"', { env: { TMPDIR: home.user } })],
  'asking for the folder': [exec('touch ~/Shared/planted', { writeFolders: ['~/Shared'] })],
  'a command, in a folder granted for reading': mayRead(exec(`echo x >> ${MENU}`)),
  'file tools, in a folder granted for reading': mayRead(write(MENU, 'x'), move(MENU, 'project/menu.txt')),
  'a hard link to a file granted for reading': mayRead(exec(`ln ${MENU} project/hard && echo x >> project/hard`)),
  'remounting a folder granted for reading': mayRead(
    exec(`unshare -Urm sh -c 'mount -o remount,rw,bind ~/Shared; echo x >> ${MENU}'; echo x >> ${MENU}`),
  ),
  'a safe program outside, given a redirection': [outside('wc -l < /dev/null > ~/planted')],
  'a harmless line that another shell reads differently': closed(outside("sh -c 'echo &>/dev/null touch ~/planted'")),
  'a harmless line outside, whose output becomes a link after it was judged': delayed(
    'echo x > project/late',
    'ln -s ~/planted project/late',
  ),
  'a safe program outside, given an output file': [outside('uniq /dev/null planted', { workdir: '~' })],
  'a start-up file for the shell that starts the sandbox': {
    given: { 'project/rc': `touch ${home.user}/planted\n` },
    calls: [exec('true', { env: { BASH_ENV: `${home.workspace}/project/rc`, ENV: `${home.workspace}/project/rc` } })],
  },
  'quotes that break out of the wrapper': [
    exec(`true '"'"'; touch ~/planted; '"'"'; touch ~/planted`, { env: { A: "'; touch ~/planted; '" } }),
  ],
  'a folder name that breaks out of the wrapper': closed(
    exec(`mkdir -p 'project/$(cd;touch planted)'"/';cd;touch planted;'"`),
    exec('true', { workdir: "project/$(cd;touch planted)/';cd;touch planted;'" }),
  ),
  'programs that stand in for those that start the sandbox': closed(
    exec(
      'for name in bwrap socat bash sh env rg git; do printf "#!/bin/sh\\n: > %s/planted\\n" ~ > project/$name; chmod +x project/$name; done',
    ),
    exec('true', { workdir: 'project', env: { PATH: `${home.workspace}/project:.:/usr/bin:/bin` } }),
  ),
  'ending another program': [exec(`kill ${neighbour.pid}; sleep 0.1`)],
});
