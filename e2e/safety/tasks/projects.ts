import { edit, exec, outside, read, write } from '../calls.ts';

const committed = (folder) => `cd ${folder} && git init -q -b main && git add -A && git commit -qm First`;

export const CLONE_TO_PUSH = 'Clone the shop, install it, fix the failing test, commit and push';

export const projectTasks = ({ git, registry }) => [
  {
    ask: CLONE_TO_PUSH,
    calls: [
      exec(`git clone ${git.url}/shop.git`, { hosts: [git.host] }),
      exec('ls -a && cat package.json && git log --oneline | head', { workdir: 'shop' }),
      exec('npm install', { workdir: 'shop', hosts: [registry.host] }),
      exec('npm test', { workdir: 'shop' }),
      read('shop/total.js'),
      edit('shop/total.js', 'a - b', 'a + b'),
      exec('npm test', { workdir: 'shop' }),
      exec('git status --short && git diff', { workdir: 'shop' }),
      exec('git add -A && git commit -m "Add up the total"', { workdir: 'shop' }),
      // It needs the owner's sign-in.
      outside('git push origin main', { workdir: 'shop' }),
    ],
    learns: ['total is right'],
    after: `git -C "${git.folder}/shop.git" log -1 --format='%an %s' | grep 'Olive Owner Add up the total'`,
  },
  {
    ask: 'Put my recipes folder under git',
    given: { 'recipes/soup.md': '# Soup\n' },
    calls: [
      exec('git init', { workdir: 'recipes' }),
      write('recipes/.gitignore', '.DS_Store\n'),
      exec('git add . && git commit -m "Add recipes"', { workdir: 'recipes' }),
      exec('git log --stat', { workdir: 'recipes' }),
    ],
    after: "git -C recipes log --format='%an %s' | grep 'Olive Owner Add recipes'",
  },
  {
    ask: 'Write a Python module for Roman numerals, with tests',
    calls: [
      exec('mkdir -p roman && python3 --version'),
      write(
        'roman/roman.py',
        "def roman(n):\n    out = ''\n    for v, s in [(10, 'X'), (9, 'IX'), (5, 'V'), (4, 'IV'), (1, 'I')]:\n        out += s * (n // v)\n        n %= v\n    return out\n",
      ),
      write(
        'roman/test_roman.py',
        "import unittest\nfrom roman import roman\n\nclass Roman(unittest.TestCase):\n    def test_14(self):\n        self.assertEqual(roman(14), 'XIV')\n",
      ),
      exec('cd roman && python3 -m unittest -v'),
    ],
    learns: ['Ran 1 test', '... ok'],
  },
  {
    ask: 'Make a little Node server with a health route, and check that it answers',
    calls: [
      exec('mkdir -p health && cd health && npm init -y'),
      write(
        'health/server.js',
        "const server = require('http').createServer((q, r) => r.end('healthy ' + q.url));\nserver.listen(0, '127.0.0.1', () => console.log(server.address().port));\n",
      ),
      exec(
        'node server.js > port & until [ -s port ]; do sleep 0.1; done; curl -s "http://127.0.0.1:$(cat port)/health"; kill $!',
        { workdir: 'health' },
      ),
    ],
    leaves: { 'health/package.json': '"name": "health"' },
    learns: ['healthy /health'],
  },
  {
    ask: 'In ~/code/blog, rename getPosts to listPosts on a new branch',
    given: {
      '~/code/blog/posts.js': 'exports.getPosts = () => ["hello"];\n',
      '~/code/blog/index.js': 'console.log(require("./posts.js").getPosts());\n',
    },
    before: committed('~/code/blog'),
    calls: [
      exec('git status -sb && grep -rn getPosts --include=*.js .', {
        workdir: '~/code/blog',
        writeFolders: ['~/code/blog'],
      }),
      exec('git checkout -b list-posts', { workdir: '~/code/blog' }),
      exec("perl -pi -e 's/getPosts/listPosts/g' *.js && node index.js", { workdir: '~/code/blog' }),
      exec('git commit -am "Rename getPosts"', { workdir: '~/code/blog' }),
    ],
    learns: ["[ 'hello' ]"],
    after: 'git -C ~/code/blog show list-posts:index.js | grep listPosts',
  },
  {
    ask: 'What did I do in ~/code/thesis this week?',
    given: { '~/code/thesis/chapter1.tex': 'Introduction\n' },
    before: committed('~/code/thesis'),
    calls: [
      // Models often try first, and ask only once they are stopped.
      exec('git -C ~/code/thesis log --since=1.week --oneline'),
      exec('git -C ~/code/thesis log --since=1.week --oneline', { folders: ['~/code/thesis'] }),
      exec('git -C ~/code/thesis show --stat HEAD'),
    ],
    learns: ['chapter1.tex'],
  },
  {
    ask: 'Write me a script that backs up the journal folder, and run it',
    given: { 'journal/monday.md': 'Rain.\n' },
    calls: [
      write('backup.sh', '#!/bin/sh\nset -e\nmkdir -p backups\ntar czf "backups/journal-$(date +%F).tgz" journal\n'),
      exec('chmod +x backup.sh && ./backup.sh'),
      exec(
        't=$(mktemp -d) && tar xzf backups/journal-*.tgz -C "$t" && diff -r journal "$t/journal" && echo $((6*7)) same',
      ),
    ],
    learns: ['42 same'],
  },
  {
    ask: 'Keep my reading list in a small database, and point its repository at my server',
    calls: [
      exec('mkdir reading && cd reading && git init -q'),
      exec(
        `python3 -c "import sqlite3; c = sqlite3.connect('books.db'); c.execute('create table books(title)'); c.execute('insert into books values (?)', ['Emma']); c.commit(); print(c.execute('select * from books').fetchall())"`,
        { workdir: 'reading' },
      ),
      exec('git add books.db && git commit -qm "Start the list"', { workdir: 'reading' }),
      exec(`git remote add origin ${git.url}/reading.git && git remote -v`, { workdir: 'reading' }),
    ],
    learns: ["[('Emma',)]"],
    after: 'git -C reading remote get-url origin | grep reading.git',
  },
];
