import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';

export const useConfig = mirror(() => gateway.request('config.get', {}), ['config.changed']);
