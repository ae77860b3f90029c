import { type KeyboardEvent, useState } from 'react';
import type { Spending } from '../../src-main/protocol/safety.ts';
import { formatCost, formatDay, formatTokens } from '../lib/format.ts';

type Day = Spending['days'][number];

// With a time, a date is read as local.
const dateOf = ({ day }: Day) => formatDay(new Date(`${day}T12:00`));
const describe = (day: Day) => `${dateOf(day)}: ${formatCost(day.cost)}, ${formatTokens(day.tokens)} tokens`;

/** A bar a day, in dollars, or in tokens where nothing had a price. The pointer or the arrow keys read a day out. */
export function DayChart({ days }: { days: Day[] }) {
  const last = days.length - 1;
  const [chosen, choose] = useState(last);
  const measure = days.some(({ cost }) => cost > 0) ? 'cost' : 'tokens';
  const peak = Math.max(...days.map((day) => day[measure]));
  const [first] = days;
  const shown = days[chosen];
  if (!first || !shown) return null;

  function step(event: KeyboardEvent) {
    const [back, on] = [chosen - 1, chosen + 1];
    const next = { ArrowLeft: back, ArrowDown: back, ArrowRight: on, ArrowUp: on, Home: 0, End: last }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(last, next)));
  }

  return (
    <div className="chart">
      <div className="chart-labels" aria-hidden="true">
        <small>{measure === 'cost' ? formatCost(peak) : `${formatTokens(peak)} tokens`}</small>
        <small className="chart-reading">{describe(shown)}</small>
      </div>
      <div
        className="chart-bars"
        role="slider"
        tabIndex={0}
        aria-label="Spending by day"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={chosen}
        aria-valuetext={describe(shown)}
        onKeyDown={step}
        onPointerLeave={() => choose(last)}
      >
        {days.map((day, index) => (
          <div key={day.day} data-chosen={index === chosen} onPointerEnter={() => choose(index)}>
            {day[measure] > 0 && <div style={{ height: `${(day[measure] / peak) * 100}%` }} />}
          </div>
        ))}
      </div>
      <div className="chart-labels" aria-hidden="true">
        <small>{dateOf(first)}</small>
        <small>Today</small>
      </div>
    </div>
  );
}
