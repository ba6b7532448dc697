import { QueryClientProvider } from '@tanstack/preact-query';
import { render } from 'preact';
import { App } from './app.js';
import { queryClient } from './data/queries.js';
import { signIn } from './data/server.js';
import './styles/index.css';

// Pasting the address of a new launch into an open tab changes only the fragment, which loads nothing by itself.
addEventListener('hashchange', () => signIn().then(() => queryClient.invalidateQueries()));

await signIn();
render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
  document.body,
);
