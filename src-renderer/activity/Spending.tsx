import type { Spending as Summary } from '../../src-main/protocol/safety.ts';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { formatCost, formatTokens, shortModelName } from '../lib/format.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Section } from '../ui/Section.tsx';
import { DayChart } from './DayChart.tsx';

const DAYS = 30;
const MOST_LISTED = 5;

const useSpending = mirror(
  () => gateway.request('usage.summary', { days: DAYS }),
  ['activity.changed', 'config.changed'],
);

export function Spending() {
  return (
    <Section title="Spending">
      <Loaded from={useSpending()}>{(summary) => <Figures {...summary} />}</Loaded>
    </Section>
  );
}

function Figures({ days, chats, models, dailyLimit, dailyUnpricedTokens }: Summary) {
  const { cost = 0, unpricedTokens = 0 } = days.at(-1) ?? {};
  const total = sumOf(days);
  return (
    <div className="spending">
      <div className="spending-columns">
        <Allowance label="Today" used={cost} limit={dailyLimit} format={formatCost} />
        {unpricedTokens > 0 && (
          <Allowance
            label="Tokens without a price, today"
            used={unpricedTokens}
            limit={dailyUnpricedTokens}
            format={formatTokens}
          />
        )}
        <div className="figure">
          <small>Last {DAYS} days</small>
          <p>
            <strong>{formatCost(total.cost)}</strong> for {formatTokens(total.tokens)} tokens
          </p>
        </div>
      </div>
      {total.tokens > 0 && (
        <>
          <DayChart days={days} />
          <div className="spending-columns">
            <Shares title="By chat" rows={chats.map((chat) => ({ ...chat, name: chat.title || 'Untitled' }))} />
            <Shares title="By model" rows={models.map((row) => ({ ...row, name: shortModelName(row.model) }))} />
          </div>
        </>
      )}
    </div>
  );
}

interface Spent {
  tokens: number;
  cost: number;
}

const sumOf = (rows: Spent[]): Spent => ({
  tokens: rows.reduce((sum, { tokens }) => sum + tokens, 0),
  cost: rows.reduce((sum, { cost }) => sum + cost, 0),
});

interface AllowanceProps {
  label: string;
  used: number;
  limit: number;
  format(amount: number): string;
}

function Allowance({ label, used, limit, format }: AllowanceProps) {
  const reached = limit > 0 && used >= limit;
  return (
    <div className="figure">
      <small>{label}</small>
      <p>
        <strong>{format(used)}</strong> {limit > 0 ? `of ${format(limit)}` : 'with no limit'}
      </p>
      {limit > 0 && (
        <div className={reached ? 'allowance reached' : 'allowance'}>
          <div style={{ width: `${Math.min(100, (used / limit) * 100)}%` }} />
        </div>
      )}
      {reached && <small className="caution">The limit is reached. Raise it in Settings, or wait for tomorrow.</small>}
    </div>
  );
}

function Shares({ title, rows }: { title: string; rows: (Spent & { name: string })[] }) {
  const rest = rows.slice(MOST_LISTED);
  const listed =
    rest.length > 1 ? [...rows.slice(0, MOST_LISTED), { name: `${rest.length} others`, ...sumOf(rest) }] : rows;
  return (
    <table className="shares" aria-label={title}>
      <thead>
        <tr>
          <th scope="col">{title}</th>
          <th scope="col">Tokens</th>
          <th scope="col">Cost</th>
        </tr>
      </thead>
      <tbody>
        {listed.map(({ name, tokens, cost }, index) => (
          <tr key={index}>
            <th scope="row" className="truncate" title={name}>
              {name}
            </th>
            <td className="muted">{formatTokens(tokens)}</td>
            <td>{formatCost(cost)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
