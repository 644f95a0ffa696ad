// What all pages of one workflow share: its name, state, actions and tabs.
import { get, isOperator, link, post, query, session } from './api.js';
import { agree, h, notice, toast } from './dom.js';
import { clock, condition } from './words.js';

export function frame(glance, tab, ...content) {
  const { name } = glance;
  const tabs = [['', 'Summary'], ['/runs', 'Runs'], ['/rejects', 'Rejects'], isOperator() && ['/sql', 'SQL'], ['/config', 'Config'], session.sandbox && isOperator() && ['/edit', 'Edit']];
  return [
    h('div.row.spread',
      h('div.row', h('a', { href: '#/' }, 'Workflows'), h('span.faint', '/'), h('h1', name), tab !== '/sql' && tab !== '/edit' && condition(glance.condition)),
      tab === '' && isOperator() && glance.standing && actions(glance)),
    h('nav.tabs', { 'aria-label': 'Workflow' }, tabs.filter(Boolean).map(([path, title]) => h('a', { href: link(name, path), 'aria-current': path === tab && 'page' }, title))),
    glance.problem && tab !== '/edit' && notice('bad', glance.problem),
    content,
  ];
}

/** What the driver has said of the last request. */
export const answer = (glance) =>
  glance.asked ? notice('busy', 'A request waits for the driver.') : glance.answer && notice('idle', `Last request: ${glance.answer}`);

function actions({ name, condition: state, standing, asked }) {
  const cancel = async () =>
    (await agree('Cancel the run?', h('p', 'Nothing of it is published. The next run reads the same input, unless you pause the workflow.'), 'Cancel the run')) && order(name, 'cancel');
  return h('div.row',
    state === 'running' && h('button', { onclick: cancel }, 'Cancel run'),
    h('button', { onclick: () => order(name, standing.pausedBy ? 'resume' : 'pause') }, standing.pausedBy ? 'Resume' : 'Pause'),
    h('button.main', { onclick: () => order(name, 'run'), disabled: asked || state === 'running' }, 'Run now'));
}

async function order(name, action) {
  toast(await post(`api/workflows/${name}/${action}`).then((receipt) => receipt.message, (error) => error.message));
  dispatchEvent(new Event('changed'));
}

/** Shows what a replay would take, and asks. */
export async function replay(name, { source, run }) {
  const which = query({ source, run });
  try {
    const { items, notes } = await get(`api/workflows/${name}/replay${which}`);
    const content = [
      h('p', items.length ? "All of these go through the driver's schema and rules, whatever rule, column or file is chosen. Those that still fail stay. A driver reads its config when it starts." : 'There is nothing to replay.'),
      items.length > 0 && h('ul', items.slice(0, 8).map((item) => h('li', `${item.reads.join(', ')} of ${item.run == null ? 'earlier runs' : `run ${item.run}, ${clock(item.time)}`}`)),
        items.length > 8 && h('li', `and ${items.length - 8} more runs`)),
      notes.map((note) => notice('warn', note)),
    ];
    if (await agree('Replay the rejects?', content, items.length > 0 && 'Replay')) await order(name, `replay${which}`);
  } catch (error) {
    await agree('They cannot be replayed', notice('bad', error.message));
  }
}
