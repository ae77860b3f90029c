import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';

export const useModels = mirror(async () => (await gateway.request('models.list', {})).models, ['config.changed']);

export const useModel = (id: string | undefined) => useModels().data?.find((model) => model.id === id);

export const useProviders = mirror(
  async () => (await gateway.request('models.providers', {})).providers,
  ['config.changed'],
);
