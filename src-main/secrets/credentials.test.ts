import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCredentials } from './credentials.ts';

const noise = (length: number) => 'aB3dE6gH9k'.repeat(20).slice(0, length);
const GITHUB = `ghp_${noise(36)}`;
const PEM = `-----BEGIN OPENSSH PRIVATE KEY-----\n${noise(70)}\n${noise(30)}==\n-----END OPENSSH PRIVATE KEY-----`;
const found = (text: string) =>
  findCredentials(text, { labelled: true }).map((each) => [each.value, each.suggestedName]);

test.each([
  [GITHUB, 'GITHUB_TOKEN'],
  [`sk-ant-api03-${noise(90)}`, 'ANTHROPIC_API_KEY'],
  [`sk-proj-${noise(120)}`, 'OPENAI_API_KEY'],
  [`xoxb-1234567890-${noise(24)}`, 'SLACK_TOKEN'],
  [`AKIA${noise(16).toUpperCase()}`, 'AWS_ACCESS_KEY_ID'],
  [`123456789:AA${noise(33)}`, 'TELEGRAM_BOT_TOKEN'],
  [`eyJ${noise(20)}.eyJ${noise(40)}.${noise(43)}`, 'ACCESS_TOKEN'],
  [PEM, 'PRIVATE_KEY'],
])('finds a key by its shape, once, label or not (%#)', (value, suggestedName) => {
  expect(findCredentials(`# Notes\r\n\nUse ${value}.`)).toEqual([{ value, line: 3, index: 14, suggestedName }]);
  expect(found(`token: ${value}`)).toEqual([[value, suggestedName]]);
});

test.each([
  ['postgres://app:s3cr3t-pw@db.local/shop', 's3cr3t-pw', 'POSTGRES_PASSWORD'],
  ['- Router password: hunter22.', 'hunter22', 'PASSWORD'],
  ['**Password:** `Tr0ub4dor&3`', 'Tr0ub4dor&3', 'PASSWORD'],
  ['export WEATHER_API_KEY=0123456789abcdef0123456789abcdef', '0123456789abcdef0123456789abcdef', 'WEATHER_API_KEY'],
  ['{ "clientSecret": "q8Zr-77ab" }', 'q8Zr-77ab', 'CLIENT_SECRET'],
  [`curl -H "Authorization: Bearer ${noise(30)}"`, noise(30), 'API_TOKEN'],
])('finds the password in %s', (text, value, name) => expect(found(text)).toEqual([[value, name]]));

test('a label counts only when asked', () => expect(findCredentials('password: hunter22')).toEqual([]));

test.each([
  'password: $DB_PASSWORD_2',
  `API_KEY=\${MY_KEY_1}`,
  'token: <your-token-1>',
  'API_KEY=your_api_key_123',
  `ghp_${'x'.repeat(36)}`,
  'AKIAIOSFODNN7EXAMPLE',
  'password: ********',
  'Password: stored in the family vault',
  'password: 1Password',
  'The secret: patience, mostly.',
  'max_token: 100000',
  'token: ~/.config/app2/token',
  'token = os.environ["TOKEN2"]',
  `password: $2b$12$${noise(53)}`,
  'commit 9fceb02d0ae598e95dc970b74767f19372d61af8',
  'https://user:password@host/ https://me:$TOKEN@host/ postgres://postgres:postgres@localhost http://host:8080/a@b',
  'a task-management-system-for-everyone-in-the-house',
  '-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----',
])('leaves alone %s', (text) => expect(found(text)).toEqual([]));

test('each value is where it is said to be', () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom(GITHUB, PEM, '\n', ' ', 'password: ', 'a://b:c0c@d', '"'));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      for (const { value, index, line } of findCredentials(text, { labelled: true })) {
        expect(text.startsWith(value, index)).toBe(true);
        expect(text.slice(0, index).split('\n')).toHaveLength(line);
      }
    }),
  );
});

test.each(['a', 'sk-', 'token=', 'token:"', 'a://b:', ' ', 'eyJ.', '-----BEGIN PRIVATE KEY-----'])(
  'gets through a megabyte of %j',
  (unit) => {
    const text = `${unit.repeat(1e6 / unit.length)}\n${GITHUB}`;
    expect(found(text).at(-1)).toEqual([GITHUB, 'GITHUB_TOKEN']);
  },
);
