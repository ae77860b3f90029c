import { create } from 'zustand';
import { chatKey, MAIN_SESSION } from '../../src-main/protocol/keys.ts';
import { openChat, useChat } from '../chat/chat.ts';
import { focusComposer } from '../composer/unsent.ts';
import { gateway } from '../gateway/connection.ts';
import { bridge } from '../lib/host.ts';
import { newId } from '../lib/ids.ts';
import { recall, remember } from '../lib/storage.ts';

export type Page = 'chat' | 'activity' | 'memory' | 'skills' | 'settings';

/** On a narrow screen the sidebar is a drawer. */
export const useNavigation = create<{ page: Page; drawerOpen: boolean }>(() => ({ page: 'chat', drawerOpen: false }));

export const goTo = (page: Page) => useNavigation.setState({ page, drawerOpen: false });
export const setDrawerOpen = (drawerOpen: boolean) => useNavigation.setState({ drawerOpen });

function switchChat(key: string): void {
  remember('chat', key);
  openChat(key);
}

export function goToChat(key: string): void {
  switchChat(key);
  goTo('chat');
  focusComposer();
}

export function startChat(): void {
  const { key, loaded, messages } = useChat.getState();
  goToChat(loaded && messages.length === 0 ? key : chatKey(newId()));
}

openChat(recall<string>('chat') ?? MAIN_SESSION);

gateway.on('session.deleted', ({ sessionKey }) => {
  if (sessionKey === useChat.getState().key) switchChat(chatKey(newId()));
});

bridge?.onNavigate((to) => {
  if (to.page !== 'chat') goTo(to.page);
  else if (to.sessionKey) goToChat(to.sessionKey);
  else startChat();
});
