import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';
import { createRoot } from 'react-dom/client';
import { connect } from './gateway/connection.ts';
import { view } from './lib/host.ts';
import { ConnectionGate } from './shell/ConnectionGate.tsx';
import { ErrorBoundary } from './ui/ErrorBoundary.tsx';

const views = {
  main: () => import('./views/MainWindow.tsx'),
  quick: () => import('./views/QuickChat.tsx'),
  approval: () => import('./views/ApprovalPopup.tsx'),
};

// Dropping a file anywhere but on a chat would replace the page with that file.
for (const type of ['dragover', 'drop'] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
  });
}

connect();
void views[view]().then(({ default: View }) => {
  createRoot(document.getElementById('root') as HTMLElement).render(
    <ErrorBoundary>
      <ConnectionGate>
        <View />
      </ConnectionGate>
    </ErrorBoundary>,
  );
});
