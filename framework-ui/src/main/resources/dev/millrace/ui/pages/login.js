// What is shown to someone whom the server does not know.
import { post } from './api.js';
import { fill, h, notice } from './dom.js';

export function login(refusal, onSuccess) {
  if (refusal.login === 'token') {
    return h('section.card.stack.login', h('h1', 'Open your link'), h('p', 'Millrace printed a link with a token when it started. Each start has a new one.'));
  }
  const name = h('input', { name: 'username', autocomplete: 'username', required: true });
  const password = h('input', { name: 'password', type: 'password', autocomplete: 'current-password', required: true });
  const trouble = h('div', { role: 'alert', hidden: true });
  const submit = (event) => {
    event.preventDefault();
    post('login', { name: name.value, password: password.value }).then(onSuccess, (error) => {
      trouble.hidden = false;
      fill(trouble, notice('bad', error.message));
      password.select();
    });
  };
  return h('form.card.stack.login', { method: 'post', onsubmit: submit },
    h('h1', 'Log in'), h('label', 'Name', name), h('label', 'Password', password), trouble, h('button.main', 'Log in'));
}
