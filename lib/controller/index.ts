/** What the Lambda functions call, besides the fetcher's `serveTickets`. */
export { importInbox } from './inbox/inbox.ts';
export { saveJob } from './jobs/save.ts';
export { wakeupsOf, tick } from './lifecycle/tick.ts';
export { triggerJob } from './lifecycle/trigger.ts';
