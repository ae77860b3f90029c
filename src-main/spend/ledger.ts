import type { Config } from '../config/schema.ts';
import { Refusal } from '../protocol/frames.ts';
import type { Spending } from '../protocol/safety.ts';
import type { Database } from '../store/database.ts';

const MAX_CHATS = 100;

export interface Usage {
  sessionId: string;
  turnId: string;
  model: string;
  tokens: number;
  cost: number;
  /** From a remote model whose price is not known. */
  unpriced: boolean;
}

/** What a request is expected to use. */
export interface Estimate {
  cost: number;
  tokens: number;
  priced: boolean;
  local: boolean;
}

type Totals = Omit<Spending['days'][number], 'day'>;
type Span = [from: number, until: number];

const dollars = (amount: number) => `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;

const CAPS = {
  cost: { setting: 'dailyLimit', title: 'Daily limit', covers: '', show: dollars },
  unpricedTokens: {
    setting: 'dailyUnpricedTokens',
    title: 'Daily limit without a price',
    covers: ' for models with no known price',
    show: (tokens: number) => `${tokens.toLocaleString('en')} tokens`,
  },
} as const;
type Cap = keyof typeof CAPS;

/** By the calendar, because a day on which the clocks change is not 24 hours long. */
function localDay(daysAgo = 0): { day: string; span: Span } {
  const now = new Date();
  const [year, month, date] = [now.getFullYear(), now.getMonth(), now.getDate() - daysAgo];
  return {
    day: new Date(Date.UTC(year, month, date)).toISOString().slice(0, 10),
    span: [new Date(year, month, date).getTime(), new Date(year, month, date + 1).getTime()],
  };
}

/** A provider's NaN or negative figure must not switch the cap off. */
const sane = (amount: number) => (Number.isFinite(amount) && amount > 0 ? amount : 0);

export type Ledger = ReturnType<typeof openLedger>;

/** What the models have cost, and the daily caps on it. */
export function openLedger(db: Database, limits: () => Config['spend']) {
  const sums = 'total(usage.tokens) AS tokens, total(usage.cost) AS cost';
  const inSpan = 'WHERE at >= ? AND at < ?';
  const costliest = 'ORDER BY total(usage.cost) DESC, total(usage.tokens) DESC';
  const insert = db.prepare(
    'INSERT INTO usage (at, sessionId, turnId, model, tokens, cost, unpriced) VALUES (?, ?, ?, ?, ?, ?, ?)',
  );
  const totals = db.prepare<Span, Totals>(
    `SELECT ${sums}, total(tokens * unpriced) AS unpricedTokens FROM usage ${inSpan}`,
  );
  const byChat = db.prepare<Span, Spending['chats'][number]>(
    `SELECT key AS sessionKey, coalesce(title, 'Cleared and deleted chats') AS title, ${sums}
     FROM usage LEFT JOIN sessions USING (sessionId) ${inSpan} GROUP BY key ${costliest} LIMIT ${MAX_CHATS}`,
  );
  const byModel = db.prepare<Span, Spending['models'][number]>(
    `SELECT model, ${sums} FROM usage ${inSpan} GROUP BY model ${costliest}`,
  );
  const totalsIn = (span: Span) => totals.get(...span) as Totals;

  const inFlight = new Set<{ cap: Cap; amount: number }>();
  /** `refusedAt` is the limit under which the latest request was refused: spending mostly stops just short of it. */
  let current: { start: number; spent: Totals; refusedAt: Map<Cap, number> } | undefined;

  function today() {
    const { span } = localDay();
    if (current?.start !== span[0]) current = { start: span[0], spent: totalsIn(span), refusedAt: new Map() };
    return current;
  }

  function explain(cap: Cap): string {
    const { setting, title, covers, show } = CAPS[cap];
    const [limit, spent] = [limits()[setting], today().spent[cap]];
    const lead = `daily limit of ${show(limit)}${covers}`;
    return [
      spent >= limit ? `The ${lead} is reached:` : `The next request would pass the ${lead}:`,
      `${show(spent)} used today. It resets at midnight.`,
      `To go on now, raise "${title}" in Settings (spend.${setting}).`,
    ].join(' ');
  }

  return {
    record({ sessionId, turnId, model, unpriced, ...used }: Usage): void {
      const { spent } = today();
      const [tokens, cost] = [Math.round(sane(used.tokens)), sane(used.cost)];
      insert.run(Date.now(), sessionId, turnId, model, tokens, cost, Number(unpriced));
      spent.tokens += tokens;
      spent.cost += cost;
      if (unpriced) spent.unpricedTokens += tokens;
    },

    todayCost: () => today().spent.cost,

    summary(count: number): Spending {
      const days = Array.from({ length: count }, (_, index) => localDay(count - 1 - index));
      const whole: Span = [localDay(count - 1).span[0], localDay().span[1]];
      return {
        days: days.map(({ day, span }) => ({ day, ...totalsIn(span) })),
        chats: byChat.all(...whole),
        models: byModel.all(...whole),
        ...limits(),
      };
    },

    /** Holds a request's share of today's cap, so that chats running side by side cannot pass it together. */
    reserve({ cost, tokens, priced, local }: Estimate): () => void {
      if (!priced && local) return () => {};
      const cap: Cap = priced ? 'cost' : 'unpricedTokens';
      const reservation = { cap, amount: sane(priced ? cost : tokens) };
      const limit = limits()[CAPS[cap].setting];
      const { spent, refusedAt } = today();
      let taken = spent[cap];
      for (const other of inFlight) if (other.cap === cap) taken += other.amount;
      if (limit > 0 && (taken >= limit || taken + reservation.amount > limit)) {
        refusedAt.set(cap, limit);
        throw new Refusal(explain(cap), 'UNAVAILABLE', 'CAP');
      }
      refusedAt.delete(cap);
      inFlight.add(reservation);
      return () => void inFlight.delete(reservation);
    },

    capReached(): string | undefined {
      const { spent, refusedAt } = today();
      const reached = (Object.keys(CAPS) as Cap[]).find((cap) => {
        const limit = limits()[CAPS[cap].setting];
        return limit > 0 && (spent[cap] >= limit || refusedAt.get(cap) === limit);
      });
      return reached && explain(reached);
    },
  };
}
