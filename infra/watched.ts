/** What the dashboard and the alarms look at. */
import { Duration } from 'aws-cdk-lib';
import { Metric, type MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { Function as Lambda } from 'aws-cdk-lib/aws-lambda';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { METRIC_DIMENSION, METRIC_NAMESPACE, type MetricName } from '../lib/backends/aws/resources.ts';
import type { Queues } from './storage.ts';

export interface Watched extends Queues, Record<'trigger' | 'fetcher' | 'lightFetcher' | 'controller', Lambda> {
  /** Tells this crawler's metrics from another's. */
  crawler: string;
  browserFetcher?: Lambda;
  table: ITable;
  workflow: IStateMachine;
}

/** A fetcher reports at least once a minute, so this shows no gaps in its figures. */
export const PERIOD = Duration.minutes(5);
/** The controller may report as seldom as this, so a shorter period would show gaps in its figures. */
export const TICK_PERIOD = Duration.minutes(15);

export const engineMetric = (crawler: string, metricName: MetricName, options?: MetricOptions): Metric =>
  new Metric({
    namespace: METRIC_NAMESPACE,
    metricName,
    dimensionsMap: { [METRIC_DIMENSION]: crawler },
    statistic: 'Sum',
    period: PERIOD,
    ...options,
  });
