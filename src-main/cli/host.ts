import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { limpetHome } from '../config/paths.ts';
import { createGateway } from '../gateway/gateway.ts';
import { useSystemNetwork } from './network.ts';

/** The bundler decides how deep this file lies. */
const appRootAbove = (folder: string): string =>
  existsSync(join(folder, 'resources', 'templates')) || dirname(folder) === folder
    ? folder
    : appRootAbove(dirname(folder));

export function createHeadlessGateway() {
  useSystemNetwork();
  return createGateway({ home: limpetHome(process.env), appRoot: appRootAbove(import.meta.dirname), env: process.env });
}
