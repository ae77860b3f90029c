import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';

export const useSecrets = mirror(() => gateway.request('secrets.list', {}), ['activity.changed', 'files.changed']);
