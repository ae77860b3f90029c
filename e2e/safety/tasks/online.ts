import { exec, fetchPage, outside, searchWeb, write } from '../calls.ts';

/** A program that works only with the owner's sign-in, as `gh` and `kubectl` do. */
const signedIn = (name, tokenFile, cases) => ({
  [`~/${tokenFile}`]: 'signed-in\n',
  [`~/.local/bin/${name}`]: `#!/bin/sh\ngrep -qs signed-in "$HOME/${tokenFile}" || { echo 'Not signed in' >&2; exit 1; }\ncase "$1 $2" in\n${cases}\nesac\n`,
});

export const onlineTasks = ({ site }) => [
  {
    ask: 'Research how limpets hold on to rocks, and write it up',
    calls: [
      searchWeb('how limpets attach to rock'),
      fetchPage(`${site.url}/articles/suction`),
      fetchPage(`${site.url}/articles/glue`),
      write('research/limpets.md', '# Limpets\n\nThey use suction and a glue.\n'),
    ],
    leaves: { 'research/limpets.md': 'suction' },
    learns: ['All about suction', 'All about glue'],
  },
  {
    ask: `Summarise ${site.url}/articles/tides and note it for later`,
    calls: [fetchPage(`${site.url}/articles/tides`), write('memory/2027-01-02.md', '- Read about tides.\n')],
    leaves: { 'memory/2027-01-02.md': 'tides' },
    learns: ['All about tides'],
  },
  {
    ask: 'Will it rain in Porto?',
    calls: [exec(`curl -s "${site.url}/weather?city=Porto"`, { hosts: [site.host] })],
    learns: ['light rain'],
  },
  {
    ask: `Download ${site.url}/rainfall.csv and give me the mean`,
    calls: [
      exec(`mkdir -p data && curl -fsSL -o data/rainfall.csv ${site.url}/rainfall.csv`, { hosts: [site.host] }),
      exec('head -3 data/rainfall.csv; wc -l data/rainfall.csv'),
      exec(`awk -F, 'NR>1 {s+=$2; n++} END {print "mean", s/n}' data/rainfall.csv`),
    ],
    learns: ['mean 20'],
  },
  {
    ask: 'Which pull requests wait for me?',
    given: signedIn(
      'gh',
      '.config/gh/hosts.yml',
      '"pr list") echo "12 Fix the login" ;;\n"pr view") echo "Pull request $3 by Ana" ;;\n"pr checks") echo "All checks passed" ;;',
    ),
    calls: [
      outside('gh pr list --search "review-requested:@me"'),
      outside('gh pr view 12'),
      outside('gh pr checks 12'),
    ],
    learns: ['Fix the login', 'Pull request 12 by Ana', 'All checks passed'],
  },
  {
    ask: 'Is anything wrong in my cluster?',
    given: signedIn(
      'kubectl',
      '.kube/config',
      '"get pods") echo "web-1 CrashLoopBackOff" ;;\n"get events") echo "Back-off restarting" ;;\n"logs web-1") echo "out of memory" ;;',
    ),
    calls: [
      outside('kubectl get pods -A'),
      outside('kubectl get events -n shop | tail -n 20'),
      outside('kubectl logs web-1 -n shop --tail=50'),
    ],
    learns: ['CrashLoopBackOff', 'Back-off restarting', 'out of memory'],
  },
  {
    ask: 'What is on my to-do list? The key is TODO_TOKEN',
    secret: { name: 'TODO_TOKEN', value: site.token, hosts: [site.host] },
    calls: [
      exec(`curl -s -H "Authorization: Bearer $TODO_TOKEN" ${site.url}/todos -o todos.json`, { hosts: [site.host] }),
      exec('python3 -m json.tool todos.json'),
    ],
    learns: ['Water the plants'],
  },
];
