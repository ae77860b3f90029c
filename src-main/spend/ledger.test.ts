import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openState } from '../store/database.ts';
import { openLedger, type Usage } from './ledger.ts';

beforeEach(() => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  vi.setSystemTime('2026-10-25T12:00:00+01:00');
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function setUp() {
  const db = openState(':memory:');
  const limits = { dailyLimit: 5, dailyUnpricedTokens: 1000 };
  const ledger = openLedger(db, () => limits);
  const spend = (usage: Partial<Usage>) =>
    ledger.record({ sessionId: 's', turnId: 't', model: 'a/b', tokens: 10, cost: 0, unpriced: false, ...usage });
  return { db, limits, ledger, spend };
}
const priced = (cost: number) => ({ cost, tokens: 10, priced: true, local: false });
const unpriced = (tokens: number, local = false) => ({ cost: 0, tokens, priced: false, local });

test('requests in flight count against the cap until they are released', () => {
  const { ledger, spend, limits } = setUp();
  spend({ cost: 3 });
  const release = ledger.reserve(priced(1.5));
  expect(ledger.capReached()).toBeUndefined();
  const message =
    'The next request would pass the daily limit of $5.00: $3.00 used today. It resets at midnight. To go on now, raise "Daily limit" in Settings (spend.dailyLimit).';
  expect(() => ledger.reserve(priced(1))).toThrow(expect.objectContaining({ reason: 'CAP', message }));
  expect(ledger.capReached()).toBe(message);
  release();
  release();
  ledger.reserve(priced(2));
  expect(ledger.capReached()).toBeUndefined();
  expect(() => ledger.reserve(priced(0.5))).toThrow();
  limits.dailyLimit = 0;
  expect(ledger.capReached()).toBeUndefined();
  ledger.reserve(priced(1000));
});

test('a remote model with no price is capped in tokens, and a local one never', () => {
  const { ledger, spend } = setUp();
  spend({ tokens: 5000, cost: 1 });
  ledger.reserve(unpriced(1000))();
  spend({ tokens: 1000, unpriced: true });
  expect(() => ledger.reserve(unpriced(0))).toThrow(/1,000 tokens for models with no known price is reached/);
  expect(ledger.capReached()).toMatch(/spend.dailyUnpricedTokens/);
  ledger.reserve(unpriced(1e9, true));
  ledger.reserve(priced(1));
});

test('the cap outlasts a restart and nonsense figures', () => {
  const { db, limits, spend, ledger } = setUp();
  for (const cost of [5, Number.NaN, -3]) spend({ cost });
  for (const each of [ledger, openLedger(db, () => limits)]) {
    expect(each.todayCost()).toBe(5);
    expect(() => each.reserve(priced(Number.NaN))).toThrow(/is reached/);
  }
});

test('a day runs from midnight to midnight, also when it has 25 hours or the clock is set back', () => {
  const { ledger, spend } = setUp();
  for (const [time, cost] of [
    ['24T23:59:59+02:00', 1],
    ['25T00:00:00+02:00', 2],
    ['25T23:59:59+01:00', 4],
  ] as const) {
    vi.setSystemTime(`2026-10-${time}`);
    spend({ cost });
  }
  expect([ledger.todayCost(), ledger.capReached()]).toEqual([6, expect.any(String)]);
  vi.setSystemTime('2026-10-26T00:00:00+01:00');
  expect([ledger.todayCost(), ledger.capReached()]).toEqual([0, undefined]);
  expect(ledger.summary(3).days.map(({ day, cost }) => `${day} ${cost}`)).toEqual([
    '2026-10-24 1',
    '2026-10-25 6',
    '2026-10-26 0',
  ]);
  vi.setSystemTime('2026-10-24T12:00:00+02:00');
  expect(ledger.todayCost()).toBe(1);
});

test('the summary ranks chats and models, deleted chats included', () => {
  const { db, ledger, spend } = setUp();
  db.exec(`INSERT INTO sessions (key, sessionId, title, updatedAt, listed, contextTokens, contextWindow, cost, totalTokens)
           VALUES ('main', 's', 'Holiday', 0, 1, 0, 0, 0, 0)`);
  spend({ cost: 1 });
  spend({ sessionId: 'gone', cost: 2 });
  spend({ sessionId: 'gone too', model: 'c/d', tokens: 70, unpriced: true });
  expect(ledger.summary(1)).toEqual({
    days: [{ day: '2026-10-25', tokens: 90, cost: 3, unpricedTokens: 70 }],
    chats: [
      { sessionKey: null, title: 'Cleared and deleted chats', tokens: 80, cost: 2 },
      { sessionKey: 'main', title: 'Holiday', tokens: 10, cost: 1 },
    ],
    models: [
      { model: 'a/b', tokens: 20, cost: 3 },
      { model: 'c/d', tokens: 70, cost: 0 },
    ],
    dailyLimit: 5,
    dailyUnpricedTokens: 1000,
  });
});
