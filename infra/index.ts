/** `gossamer-crawler/cdk`. */
export type { Api, ApiProps } from './api.ts';
export { Gossamer, type GossamerProps } from './construct.ts';
export type { SecretReference } from './secrets.ts';
