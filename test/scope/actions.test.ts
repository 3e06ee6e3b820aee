import { expect, it } from 'vitest';
import { actionOf } from '../../lib/scope/actions.ts';

const CASES = {
  'logs out': `/logout /user/logout /users/sign_out /account/logout?token=1 /my-account/customer-logout/ /Account/LogOff
    /customer/account/logout/ /logout.php /login/logout.php?sesskey=a /wp-login.php?action=logout&_wpnonce=1 /abmelden
    /doku.php?id=start&do=logout&sectok=1 /index.php?title=Special:UserLogout&returnto=A /wiki/Special:UserLogout
    /ucp.php?mode=logout&sid=1 /index.php?action=logout;sesc=1 /index.php?route=account/logout /?mylogout= /?q=user/logout
    /index.php?option=com_users&task=user.logout /logout.action /signout /page?logout=1 /blog/logout /?page=logout
    /index.php?r=site/logout /index.php?c=auth&m=logout /index.php?/auth/logout /?p=logout.php /?view=sign-out`,
  edits: `/doku.php?id=a&do=edit /a?do=revert&rev=1 /doku.php?id=a&do=media&ns= /index.php?title=A&action=edit&section=2
    /wiki/A?veaction=edit /w/index.php?title=A&action=rollback /node/12/edit /posts/my-first/edit /comment/edit/4 /profile/edit
    /posting.php?mode=edit&p=1 /editpost.php?p=1 /pages/editpage.action?pageId=1 /bin/edit/Main/WebHome /wiki/Home/_edit
    /wp-admin/post.php?post=1&action=edit /index.php?task=article.edit&a_id=1 /?action=editComment&c=1`,
  deletes: `/node/12/delete /delete/12 /delete?id=3 /delete.php?file=a /post.php?action=trash /index.php?action=deletemsg_delete
    /items/3f2a9c0e-1b7d-4c55-9a10-77aa01bc22de/remove /list?delete=4 /cart?remove_item=ab`,
  votes: '/vote?id=1&how=up /posts/12/upvote /posts/12/react?reaction_id=1 /like/55 /poll.php?do=vote /comments/7/like',
  subscribes: `/doku.php?id=a&do=subscribe /threads/kettles.12/watch /index.php?title=A&action=unwatch /unsubscribe?token=a
    /subscription.php?do=addsubscription&t=1 /users/ann/follow /forum?action=markasread`,
  posts: '/2020/05/a/?replytocom=4 /posting.php?mode=reply&t=1 /newreply.php?p=1 /comment/reply/3',
  'fills a cart': `/shop/?add-to-cart=12 /cart/add?id=1 /cart/clear /checkout/cart/add/uenc/aH/product/1/ /wishlist/index/add/
    /?add_to_wishlist=3 /index.php?route=checkout/cart/add /p.php?action=buy_now&products_id=1 /basket/add/7 /add-to-cart/7
    /index.php?controller=cart&add=1&id_product=2 /catalog/product_compare/add/product/1`,
  'exports, compares or searches pages': '/doku.php?do=export_raw&id=a /a?rev=1&do=diff /a?do=backlink',
  'opens a form for an account': '/doku.php?id=a&do=login /index.php?action=register',
  'counts a view or starts a task': `/lib/exe/taskrunner.php?id=a&1700000000 /lib/exe/indexer.php?id=a /wp-cron.php
    /matomo.php?idsite=1&rec=1 /pixel.gif?u=1 /app.php/cron/cron.task.core.tidy_cache`,
};

it.for(Object.entries(CASES))('knows a link that %s', ([does, paths]) => {
  expect(paths.split(/\s+/).filter((path) => actionOf(`https://site.example${path}`) !== does)).toEqual([]);
});

it('leaves pages about such things alone', () => {
  const pages = `/blog/how-to-delete-your-account /wiki/Delete /wiki/Logout /wiki/Vote /docs/api/delete /docs/auth/logout /docs/3/edit
    /2020/05/delete/ /sql/statements/delete /library/logout.html /tags/vote /search?q=logout /?s=delete /doku.php?id=wiki:edit
    /doku.php?id=logout /a?do=export_code /a?action=export /index.php?title=Edit /index.php?title=Help:Edit /doku.php?id=a&do=revisions /index.php?title=A&action=history
    /index.php?action=profile;u=5 /editors /edition/2 /editorial/12 /delivery /cart /subscribe /newsletter/subscribe /login /watch?v=abc
    /watch/12 /watches/12 /products/golf-cart /products/bag /vote /news/vote-2024 /votes/12 /catalog?mode=list&sort=likes
    /img/logout.png /js/edit.js?v=3 /icons/12/delete.svg /manual/en/function.delete.php /blog/add-to-cart /img/pixel.gif /beacon
    /questions/12/how-do-i-log-out /index.php?route=product/product&product_id=1 /list?page=2&vote=0 /blog/remove/2
    /?page=logout-explained /?page=delete /?page=docs/auth/logout /?url=https://a.example/logout`;
  expect(pages.split(/\s+/).filter((path) => actionOf(`https://logout.example${path}`))).toEqual([]);
});
