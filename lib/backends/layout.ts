/** Where everything is stored, on every back end. This file is a stored format: see docs/formats.md. */
import { join } from 'node:path';
import type { Backend, Key, RunRef } from './ports.ts';

const HOST_SHARDS = 16;
const ID_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

/** A number that sorts as text. */
export const padded = (number: number, digits = 14): string => String(Math.ceil(number)).padStart(digits, '0');

function shardOf(host: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < host.length; at++) hash = Math.imul(hash ^ host.charCodeAt(at), 0x01000193);
  return (hash >>> 8) % HOST_SHARDS;
}

const ofRun = ({ job, run }: RunRef, name: string): string => `${job}/${run}/${name}`;
const sharded = (name: string): string[] => Array.from({ length: HOST_SHARDS }, (_, shard) => `${name}/${shard}`);

export const partitions = {
  jobs: 'jobs',
  runs: (job: string): string => `${job}/runs`,
  outbox: (job: string): string => `${job}/outbox`,
  sinks: (job: string): string => `${job}/sinks`,
  workflow: (job: string): string => `${job}/workflow`,
  urls: (job: string): string[] => [...ID_ALPHABET].map((letter) => `${job}/urls/${letter}`),
  stateBatches: (job: string): string[] => [...ID_ALPHABET].map((letter) => `${job}/states/${letter}`),
  sessions: (ref: RunRef): string => ofRun(ref, 'sessions'),
  commits: (ref: RunRef): string => ofRun(ref, 'commits'),
  hosts: (ref: RunRef): string[] => sharded(ofRun(ref, 'hosts')),
  chunks: (ref: RunRef): string[] => sharded(ofRun(ref, 'chunks')),
  chunksOf: (ref: RunRef, host: string): string => ofRun(ref, `chunks/${shardOf(host)}`),
  samples: (job: string): string => `${job}/samples`,
  cookies: (job: string): string[] => sharded(`${job}/cookies`),
};

/** The number of no run. The workflow under it waits for a job's next firing or its expiry. */
export const TIMER_RUN = 0;

export const keys = {
  format: { partition: 'gossamer', sort: 'format' } satisfies Key,
  job: (name: string): Key => ({ partition: partitions.jobs, sort: name }),
  callerRuns: { partition: 'callers', sort: 'runs' } satisfies Key,
  lease: (group: string): Key => ({ partition: `leases/${group}`, sort: 'lease' }),
  settings: (job: string): Key => ({ partition: `${job}/settings`, sort: 'current' }),
  sink: (job: string, id: string): Key => ({ partition: partitions.sinks(job), sort: id }),
  url: (job: string, id: string): Key => ({ partition: `${job}/urls/${id[0]}`, sort: id }),
  stateBatch: (job: string, name: string): Key => ({ partition: `${job}/states/${name[0]}`, sort: name }),
  cookies: (job: string, site: string): Key => ({ partition: `${job}/cookies/${shardOf(site)}`, sort: site }),
  samples: (job: string, host: string): Key => ({ partition: partitions.samples(job), sort: host }),
  login: (job: string): Key => ({ partition: `${job}/cookies/0`, sort: '#login' }),
  referencePages: (job: string, host: string): Key => ({
    partition: `${job}/cookies/${shardOf(host)}`,
    sort: `#pages ${host}`,
  }),
  importedCookies: (job: string): Key => ({ partition: `${job}/cookies/0`, sort: '#imported' }),
  run: ({ job, run }: RunRef): Key => ({ partition: partitions.runs(job), sort: padded(run, 8) }),
  session: (ref: RunRef, id: string): Key => ({ partition: partitions.sessions(ref), sort: id }),
  host: (ref: RunRef, host: string): Key => ({ partition: ofRun(ref, `hosts/${shardOf(host)}`), sort: host }),
};

/** Names that items and indexes hold are relative to this folder, so that a job can be restored under a new id. */
export const jobFolder = (job: string): string => `jobs/${job}/`;

export const jobCache = ({ cacheFolder }: Pick<Backend, 'cacheFolder'>, job: string): string => join(cacheFolder, job);

export const runCache = (backend: Pick<Backend, 'cacheFolder'>, { job, run }: RunRef): string =>
  join(jobCache(backend, job), 'runs', String(run));

/** A segment is named `RUN/TIME-COMMIT`. */
export const blobNames = {
  warc: (job: string, segment: string): string => `${jobFolder(job)}warc/${segment}.warc.gz`,
  index: (job: string, segment: string): string => `${jobFolder(job)}index/${segment}.jsonl.gz`,
  documents: (job: string, segment: string, group: number): string =>
    `${jobFolder(job)}documents/${segment}-${group}.json.gz`,
  tracked: (series: string): string => `tracked/${series}.json.gz`,
};
