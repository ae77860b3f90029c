import './sidebar.css';
import { type LucideIcon, NotebookText, Power, Puzzle, Search, Settings, SquarePen } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { bridge } from '../lib/host.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { Logo } from '../ui/Logo.tsx';
import { RecentChats, SearchResults } from './ChatList.tsx';
import { goTo, type Page, setDrawerOpen, startChat, useNavigation } from './navigation.ts';

export function Sidebar() {
  const drawerOpen = useNavigation((state) => state.drawerOpen);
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
      <PageLink page="memory" icon={NotebookText} label="Memory" />
      <PageLink page="skills" icon={Puzzle} label="Skills" />
      <div className="sidebar-last">
        <PageLink page="settings" icon={Settings} label="Settings" />
        {bridge && <IconButton icon={Power} label="Quit Limpet" onClick={() => bridge?.act({ type: 'quit' })} />}
      </div>
    </nav>
  );
}

function PageLink({ page, icon: Icon, label }: { page: Page; icon: LucideIcon; label: string }) {
  const current = useNavigation((state) => state.page === page);
  return (
    <button type="button" className="nav-item" aria-current={current ? 'page' : undefined} onClick={() => goTo(page)}>
      <Icon />
      {label}
    </button>
  );
}
