// `npm test`: every check that this machine can run. With LIMPET_REQUIRE_ALL=1, anything skipped is a failure.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  build,
  electronFolder,
  findChromium,
  installIfMissing,
  must,
  npm,
  prepareDesktop,
  readJson,
  runTool,
} from './project.mjs';

const reports = mkdtempSync(join(tmpdir(), 'limpet-reports-'));
process.on('exit', () => rmSync(reports, { recursive: true, force: true }));
const skipped = [];

const heading = (text) => console.log(`\n== ${text}`);

async function unitTests() {
  const report = join(reports, 'vitest.json');
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${report}`];
  await must('vitest', runTool('vitest', 'vitest', ['run', ...reporters]));
  for (const test of readJson(report).testResults.flatMap((file) => file.assertionResults))
    if (test.status !== 'passed') skipped.push(test.fullName);
}

/** Packs with the Electron that the tests run, which need not be the pinned one. */
function pack() {
  const version = readFileSync(join(electronFolder(), 'version'), 'utf8').trim().replace(/^v/, '');
  const electron = [`-c.electronDist=${electronFolder()}`, `-c.electronVersion=${version}`];
  return must('Packaging', runTool('electron-builder', 'electron-builder', ['--dir', ...electron]));
}

async function runnableProjects() {
  const projects = ['start'];
  if (await findChromium()) projects.push('browser');
  else skipped.push('The browser suite: there is no Chromium on PATH, and none from `npx playwright install chromium`');

  const obstacle = process.platform === 'linux' ? prepareDesktop() : 'they are written for Linux';
  if (obstacle) skipped.push(`The desktop and packaged suites: ${obstacle}`);
  else projects.push('desktop', 'packaged');
  return projects;
}

const specsOf = (suite) => [...(suite.specs ?? []), ...(suite.suites ?? []).flatMap(specsOf)];

async function endToEndTests() {
  const projects = await runnableProjects();
  if (projects.includes('packaged')) await pack();
  const report = join(reports, 'playwright.json');
  const args = ['test', '--forbid-only', '--reporter=list,json', ...projects.map((name) => `--project=${name}`)];
  await must('Playwright', runTool('@playwright/test', 'playwright', args, { PLAYWRIGHT_JSON_OUTPUT_FILE: report }));

  const tests = specsOf(readJson(report)).flatMap(({ title, tests }) => tests.map((test) => ({ title, ...test })));
  for (const { title, projectName, status, annotations } of tests)
    if (status === 'skipped') skipped.push(`[${projectName}] ${title}: ${annotations[0]?.description ?? 'skipped'}`);
  for (const name of projects)
    if (!tests.some((test) => test.projectName === name)) skipped.push(`The ${name} suite: it has no tests`);
}

await installIfMissing();
heading('Lint');
await must('Linting', npm('run', '--silent', 'lint'));
heading('Types');
await must('Type checking', npm('run', '--silent', 'typecheck'));
heading('Build');
await build();
heading('Unit and integration tests');
await unitTests();
heading('End-to-end tests');
await endToEndTests();

heading(skipped.length === 0 ? 'Everything ran and passed' : 'What ran passed. Skipped:');
for (const line of skipped) console.log(`- ${line}`);
if (skipped.length > 0 && process.env.LIMPET_REQUIRE_ALL === '1') {
  console.error('\nFailed: LIMPET_REQUIRE_ALL=1 allows nothing to be skipped.');
  process.exit(1);
}
