import { create } from 'zustand';
import type { Status } from '../../src-main/protocol/shapes.ts';
import { attempt } from '../ui/toasts.ts';
import { gateway, whenOnline } from './connection.ts';

export const useStatus = create<{ status?: Status }>(() => ({}));

const show = (status: Status) => useStatus.setState({ status });

gateway.on('status', show);
whenOnline(() => attempt(gateway.request('status', {}).then(show)));
