import { expect, test } from 'vitest';
import { isAccountPage } from '../../lib/scope/accounts.ts';

const paths = (text) => text.trim().split(/\s+/);
const isOwn = (path) => isAccountPage(`https://site.example${path}`);

test("knows a member's own pages by their addresses", () => {
  const own = paths(`
    /wiki/Special:Preferences /w/index.php?title=Special%3APreferences&x=1 /index.php/Special:Watchlist
    /wiki/Special:EditWatchlist/raw /wiki/Spezial:Einstellungen /wiki/Sp%C3%A9cial:Pr%C3%A9f%C3%A9rences /wiki/Special:BotPasswords
    /wiki/Служебная:Настройки /account /account/orders/7 /en-gb/account/ /settings/tokens /preferences.php /profile
    /my/account /my-account/edit-address/ /intranet/mein-konto /user/settings /users/2041/settings /u/ann/preferences/email
    /-/user_settings/ssh_keys /forum/ucp.php?i=profile /wp-admin/profile.php /customer/account/ /accounts/profile/
    /app/api-keys /index.php?route=account/edit /?q=user/7/password /index.php?action=profile /me/notifications /api/v1/me/tokens
    /?page=settings /index.php?action=profile;u=5;area=account /index.php?view=account`);
  expect(own.filter((path) => !isOwn(path))).toEqual([]);
});

test('takes no article, file or page about someone else for one', () => {
  const others = paths(`
    / /wiki/Preferences /wiki/Account /wiki/Help:Preferences /wiki/Special:AllPages /wiki/Special:RecentChanges /wiki/User:Ann
    /index.php?title=Settings /search?q=account /docs/settings /en/docs/account/settings /help/my-account /blog/account-security
    /2024/05/my-account /t/user-settings/41 /accounting /settings-explained /accounts/412 /accounts/acme/contracts
    /profile/ann /profile.php?id=3 /users/ann /users/ann/posts /me /my/ /security /billing /notifications
    /handbook/editor/settings /account/avatar.png /settings/app.js /products/api-keys /?page=Settings /?page=2
    /index.php?action=profile;u=5`);
  expect(others.filter(isOwn)).toEqual([]);
});
