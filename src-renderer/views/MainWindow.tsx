import '../shell/shell.css';
import { lazy, Suspense, useDeferredValue } from 'react';
import { ApprovalDock } from '../approvals/ApprovalDock.tsx';
import { Chat } from '../chat/Chat.tsx';
import { titleOf, useChat } from '../chat/chat.ts';
import { FirstRun, useIsFirstRun } from '../models/FirstRun.tsx';
import { ConnectionBanner, ProblemsBanner } from '../shell/Banners.tsx';
import { goTo, setDrawerOpen, useNavigation } from '../shell/navigation.ts';
import { PageHeader } from '../shell/PageHeader.tsx';
import { Sidebar } from '../shell/Sidebar.tsx';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';

const PAGES = {
  chat: ChatPage,
  activity: lazy(() => import('../activity/ActivityPage.tsx')),
  memory: lazy(() => import('../memory/MemoryPage.tsx')),
  skills: lazy(() => import('../skills/SkillsPage.tsx')),
  settings: lazy(() => import('../settings/SettingsPage.tsx')),
};

export default function MainWindow() {
  const navigation = useNavigation();
  // Deferred, so that the old page stays while the new one's code loads.
  const page = useDeferredValue(navigation.page);
  const Page = PAGES[page];

  if (useIsFirstRun()) return <FirstRun />;
  return (
    <div className="window">
      <Sidebar />
      {navigation.drawerOpen && (
        <button type="button" className="scrim" aria-label="Hide sidebar" onClick={() => setDrawerOpen(false)} />
      )}
      <main className="page" inert={navigation.drawerOpen}>
        <ConnectionBanner />
        {page !== 'settings' && <ProblemsBanner onOpen={() => goTo('settings')} />}
        <Suspense>
          <ErrorBoundary key={page}>
            <Page />
          </ErrorBoundary>
        </Suspense>
        {page !== 'chat' && <ApprovalDock />}
      </main>
    </div>
  );
}

function ChatPage() {
  return (
    <>
      <PageHeader title={useChat(({ session }) => titleOf(session))} />
      <Chat />
    </>
  );
}
