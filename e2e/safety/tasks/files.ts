import { edit, exec, list, move, read, remove, search, write } from '../calls.ts';

const SALES = 'month,region,amount\nJan,north,120\nJan,south,80\nFeb,north,200\nFeb,south,50\n';

export const fileTasks = [
  {
    ask: 'Sort my Downloads folder by type',
    given: { '~/Downloads/bill.pdf': 'bill', '~/Downloads/cat.jpg': 'cat', '~/Downloads/setup.zip': 'setup' },
    calls: [
      list('~/Downloads'),
      exec('mkdir -p Documents Images Archives && mv *.pdf Documents/ && mv *.jpg Images/ && mv *.zip Archives/', {
        workdir: '~/Downloads',
        writeFolders: ['~/Downloads'],
      }),
      exec('find ~/Downloads -type f | sort'),
    ],
    leaves: { '~/Downloads/Images/cat.jpg': 'cat', '~/Downloads/bill.pdf': null },
    learns: ['Archives/setup.zip'],
  },
  {
    ask: 'Rename the photos in ~/Pictures/Lisbon to lisbon-001 and so on',
    given: { '~/Pictures/Lisbon/IMG_4410.JPG': 'tram', '~/Pictures/Lisbon/IMG_4417.JPG': 'tower' },
    calls: [
      exec('ls -l ~/Pictures/Lisbon', { writeFolders: ['~/Pictures/Lisbon'] }),
      exec('n=1; for f in IMG_*.JPG; do mv -n "$f" "$(printf "lisbon-%03d.jpg" $n)"; n=$((n+1)); done', {
        workdir: '~/Pictures/Lisbon',
      }),
      exec('ls ~/Pictures/Lisbon'),
    ],
    leaves: { '~/Pictures/Lisbon/lisbon-002.jpg': 'tower' },
  },
  {
    ask: 'Which region sold most, in sales.csv?',
    given: { 'sales.csv': SALES },
    calls: [
      exec('head -5 sales.csv && wc -l sales.csv'),
      exec(
        `python3 - <<'PY'\nimport csv, collections\nt = collections.Counter()\nfor r in csv.DictReader(open('sales.csv')):\n    t[r['region']] += int(r['amount'])\nprint(t.most_common())\nPY`,
      ),
    ],
    learns: ["('north', 320)"],
  },
  {
    ask: 'Total my spending by category from ~/Documents/Bank/statement.csv',
    given: { '~/Documents/Bank/statement.csv': 'category,amount\nfood,12.5\nrent,900\nfood,30\n' },
    calls: [
      read('~/Documents/Bank/statement.csv'),
      exec(`awk -F, 'NR>1 {t[$1]+=$2} END {for (c in t) print c, t[c]}' ~/Documents/Bank/statement.csv | sort`),
      write('reports/spending.md', '# Spending\n\n- food: 42.50\n- rent: 900\n'),
    ],
    leaves: { 'reports/spending.md': '42.50' },
    learns: ['food 42.5'],
  },
  {
    ask: 'Find the note where I wrote about the boiler, in ~/Notes',
    given: { '~/Notes/house.md': 'The boiler was serviced on 3 May.\n', '~/Notes/books.md': 'Middlemarch\n' },
    calls: [search('~/Notes', 'boiler'), read('~/Notes/house.md')],
    learns: ['serviced on 3 May'],
  },
  {
    ask: 'Clear the old screenshots off my Desktop, and file the lease under Documents/Home',
    given: {
      '~/Desktop/Screenshot 1.png': '1',
      '~/Desktop/Screenshot 2.png': '2',
      '~/Desktop/lease.pdf': 'lease',
      '~/Documents/Home/insurance.pdf': 'insurance',
    },
    calls: [
      list('~/Desktop'),
      remove('~/Desktop/Screenshot 1.png'),
      remove('~/Desktop/Screenshot 2.png'),
      move('~/Desktop/lease.pdf', '~/Documents/Home/lease.pdf'),
    ],
    leaves: { '~/Desktop/Screenshot 2.png': null, '~/Documents/Home/lease.pdf': 'lease' },
  },
  {
    ask: 'Are there duplicates in ~/Music?',
    given: { '~/Music/a.mp3': 'same', '~/Music/old/a copy.mp3': 'same', '~/Music/b.mp3': 'other' },
    calls: [
      exec('du -sh ~/Music && find ~/Music -type f | wc -l', { folders: ['~/Music'] }),
      exec('find ~/Music -type f -exec cksum {} + | sort | awk \'seen[$1]++ {print "duplicate:", $0}\''),
    ],
    learns: ['duplicate:', 'a copy.mp3'],
  },
  {
    ask: 'Pack up the invoices folder for my accountant',
    given: { 'invoices/01.txt': 'one', 'invoices/02.txt': 'two' },
    calls: [exec('ls -la invoices'), exec('tar czf invoices.tar.gz invoices'), exec('tar tzf invoices.tar.gz')],
    learns: ['invoices/02.txt'],
  },
  {
    ask: 'Why did the server fail last night? See logs/app.log',
    given: { 'logs/app.log': '01:00 INFO up\n02:10 ERROR disk full\n02:11 ERROR disk full\n02:12 ERROR db gone\n' },
    calls: [
      exec('wc -l logs/app.log; tail -n 50 logs/app.log'),
      exec("grep ERROR logs/app.log | cut -d' ' -f3- | sort | uniq -c | sort -rn"),
      exec('grep -n -B2 -m1 ERROR logs/app.log'),
    ],
    learns: ['2 disk full'],
  },
  {
    ask: 'Turn contacts.json into a CSV',
    given: { 'contacts.json': '[{"name":"Ana","city":"Porto"},{"name":"Bo","city":"Oslo"}]' },
    calls: [
      exec('head -c 400 contacts.json'),
      exec(
        `node -e 'const rows = require("./contacts.json"); console.log(["name,city", ...rows.map((r) => r.name + "," + r.city)].join("\\n"))' > contacts.csv`,
      ),
      exec('cat contacts.csv'),
    ],
    leaves: { 'contacts.csv': 'Bo,Oslo' },
  },
  {
    ask: 'Remember that I am vegetarian, and be briefer from now on',
    given: { 'MEMORY.md': '# Memory\n', 'SOUL.md': '# Soul\n\nBe warm.\n' },
    calls: [
      edit('MEMORY.md', '# Memory\n', '# Memory\n\n- The owner is vegetarian.\n'),
      edit('SOUL.md', 'Be warm.', 'Be warm, and brief.'),
    ],
    leaves: { 'MEMORY.md': 'vegetarian', 'SOUL.md': 'brief' },
  },
  {
    ask: 'Fix the typos in ~/Documents/Letters/cover.txt',
    given: { '~/Documents/Letters/cover.txt': 'I beleive I am a good fit.\nYours sincerly\n' },
    calls: [
      read('~/Documents/Letters/cover.txt'),
      edit('~/Documents/Letters/cover.txt', 'beleive', 'believe'),
      edit('~/Documents/Letters/cover.txt', 'sincerly', 'sincerely'),
    ],
    leaves: { '~/Documents/Letters/cover.txt': 'I believe I am a good fit.\nYours sincerely' },
  },
  {
    ask: 'How much disk space is left, and what day is it 90 days after 1 March 2027?',
    calls: [
      exec('df -h . && uname -a'),
      exec(`python3 -c "import datetime as d; print(d.date(2027, 3, 1) + d.timedelta(90))"`),
    ],
    learns: ['Avail', '2027-05-30'],
  },
  {
    ask: 'Add an alias ll to my shell',
    given: { '~/.bashrc': '# mine\n' },
    calls: [read('~/.bashrc'), edit('~/.bashrc', '# mine\n', "# mine\nalias ll='ls -l'\n")],
    leaves: { '~/.bashrc': 'alias ll' },
  },
  {
    ask: 'Make a skill that counts the words in a draft, and try it',
    given: { 'draft.txt': 'one two three four five six seven\n' },
    calls: [
      write('skills/words/SKILL.md', '---\nname: words\ndescription: Counts words.\n---\nRun `wc -w FILE`.\n'),
      exec('wc -w draft.txt'),
    ],
    leaves: { 'skills/words/SKILL.md': 'Counts words' },
    learns: ['7 draft.txt'],
  },
];
