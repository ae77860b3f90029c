import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** The median milliseconds of some runs of a task. */
export async function time(runs, task) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await task(run);
    times.push(performance.now() - start);
  }
  return median(times);
}

const agent = new Agent({ keepAlive: true });

/** Lighter than `fetch`, so that the time measured is the gateway's. */
export async function post(home, path, body) {
  const response = await new Promise((resolve, reject) =>
    request(home.url + path, { method: 'POST', agent, headers: { authorization: `Bearer ${home.token}` } }, resolve)
      .on('error', reject)
      .end(JSON.stringify(body)),
  );
  const answer = await text(response);
  if (response.statusCode !== 200) throw new Error(answer);
  return answer;
}

/** Proportional set size, from Linux. */
export const megabytesOf = (pid) =>
  Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) / 1024;

export function cpuSecondsOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

export function report(name, value, unit, goal = undefined) {
  const verdict = goal === undefined ? '' : `goal ${goal}: ${value <= goal ? 'met' : 'MISSED'}`;
  console.log(
    `${name.padEnd(58)}${value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0).padStart(8)} ${unit.padEnd(8)}${verdict}`,
  );
}
