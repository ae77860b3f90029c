import './sidebar.css';
import { Activity, type LucideIcon, NotebookText, Power, Puzzle, Search, Settings, SquarePen } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useStatus } from '../gateway/status.ts';
import { bridge } from '../lib/host.ts';
import { useSecrets } from '../secrets/secrets.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { Logo } from '../ui/Logo.tsx';
import { RecentChats, SearchResults } from './ChatList.tsx';
import { goTo, type Page, setDrawerOpen, startChat, useNavigation } from './navigation.ts';

export function Sidebar() {
  const drawerOpen = useNavigation((state) => state.drawerOpen);
  const proposals = useStatus(({ status }) => status?.proposals ?? 0);
  const hasLooseKey = Boolean(useSecrets().data?.found.length);
  const [search, setSearch] = useState('');
  const newChat = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (drawerOpen) newChat.current?.focus();
  }, [drawerOpen]);

  return (
    <nav
      className="sidebar"
      aria-label="Sidebar"
      data-open={drawerOpen}
      onKeyDown={(event) => event.key === 'Escape' && setDrawerOpen(false)}
    >
      <div className="brand">
        <Logo size={22} />
        Limpet
      </div>
      <button ref={newChat} type="button" className="nav-item" onClick={startChat}>
        <SquarePen />
        New chat
      </button>
      <label className="nav-item sidebar-search">
        <Search />
        <input
          type="search"
          aria-label="Search chats"
          placeholder="Search chats"
          maxLength={500}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </label>
      <div className="chat-list">{search.trim() ? <SearchResults search={search.trim()} /> : <RecentChats />}</div>
      <PageLink page="activity" icon={Activity} label="Activity">
        {proposals > 0 && (
          <span className="badge" role="img" aria-label={`${proposals} waiting`}>
            {proposals}
          </span>
        )}
      </PageLink>
      <PageLink page="memory" icon={NotebookText} label="Memory">
        {hasLooseKey && (
          <span className="chat-mark" role="img" aria-label="A key was found">
            <span className="dot" />
          </span>
        )}
      </PageLink>
      <PageLink page="skills" icon={Puzzle} label="Skills" />
      <div className="sidebar-last">
        <PageLink page="settings" icon={Settings} label="Settings" />
        {bridge && <IconButton icon={Power} label="Quit Limpet" onClick={() => bridge?.act({ type: 'quit' })} />}
      </div>
    </nav>
  );
}

interface LinkProps {
  page: Page;
  icon: LucideIcon;
  label: string;
  /** A mark at its end. */
  children?: ReactNode;
}

function PageLink({ page, icon: Icon, label, children }: LinkProps) {
  const current = useNavigation((state) => state.page === page);
  return (
    <button type="button" className="nav-item" aria-current={current ? 'page' : undefined} onClick={() => goTo(page)}>
      <Icon />
      <span className="nav-text">{label}</span>
      {children}
    </button>
  );
}
