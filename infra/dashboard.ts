/** Five questions, in the order in which one asks them. functions/commit-log.ts and health.ts write what it reads. */
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import type { Function as Lambda } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import type { MetricName } from '../lib/backends/aws/resources.ts';
import { engineMetric, PERIOD, TICK_PERIOD, type Watched } from './watched.ts';

type Widget = cloudwatch.IWidget;
type Series = cloudwatch.IMetric;

const heading = (text: string): Widget => new cloudwatch.TextWidget({ markdown: `## ${text}`, width: 24, height: 1 });

const graph = (title: string, left: Series[], more?: cloudwatch.GraphWidgetProps): Widget =>
  new cloudwatch.GraphWidget({ title, left, width: 8, leftYAxis: { min: 0, showUnits: false }, ...more });

const total = (title: string, metric: Series): Widget =>
  new cloudwatch.SingleValueWidget({ title, metrics: [metric], setPeriodToTimeRange: true, width: 8, height: 6 });

const formula = (label: string, expression: string, usingMetrics: Record<string, Series>): Series =>
  new cloudwatch.MathExpression({ label, expression, usingMetrics, period: PERIOD });

const query = (title: string, { logGroup }: Lambda, width: number, ...queryLines: string[]): Widget =>
  new cloudwatch.LogQueryWidget({ title, logGroupNames: [logGroup.logGroupName], width, queryLines });

function rowsOf(watched: Watched, alarms: cloudwatch.IAlarm[]): Widget[][] {
  const { crawler, table, queue, lightQueue, deadLetters, trigger, fetcher, lightFetcher, controller } = watched;
  const { browserFetcher, browserQueue } = watched;
  const own = (name: MetricName, label: string = name): Series => engineMetric(crawler, name, { label });
  const aSecond = (name: MetricName): Series => formula(name, 'amount / PERIOD(amount)', { amount: own(name) });
  const atWork = (lambda: Lambda, label: string): Series =>
    lambda.metric('ConcurrentExecutions', { statistic: 'Maximum', label });
  const tableThrottles = (kind: string): Series =>
    table.metric(`${kind}ThrottleEvents`, { statistic: 'Sum', label: `table ${kind.toLowerCase()}s` });
  const failingHosts = [
    'filter ispresent(failing.0.host)',
    'fields jsonParse(@message) as line',
    'unnest line.failing into failure',
  ];
  return [
    [heading('Is it running?')],
    [
      query(
        'Runs',
        controller,
        16,
        'filter ispresent(state)',
        'stats latest(@timestamp) as seenAt, latest(state) as stateNow, latest(succeeded) as pages, ' +
          'latest(Queued) as waiting, latest(reason) as why by job, run',
        'sort seenAt desc',
      ),
      graph('Fetchers at work', [
        atWork(fetcher, 'full'),
        atWork(lightFetcher, 'light'),
        ...(browserFetcher ? [atWork(browserFetcher, 'browser')] : []),
      ]),
    ],
    [new cloudwatch.AlarmStatusWidget({ title: 'Alarms', alarms, width: 24, height: 2 })],
    [heading('How fast?')],
    [
      graph('Pages a second', [aSecond('Pages')]),
      graph('Bytes a second', [aSecond('Bytes')]),
      graph('Mean fetch time, ms', [
        formula('fetch time', 'ms / requests', { ms: own('FetchMs'), requests: own('Requests') }),
      ]),
    ],
    [heading('How much is left?')],
    [
      graph('URLs waiting, in the largest frontier', [
        engineMetric(crawler, 'Queued', { statistic: 'Maximum', period: TICK_PERIOD }),
      ]),
      graph('Age of the oldest ticket, seconds', [
        queue.metricApproximateAgeOfOldestMessage({ label: 'full' }),
        lightQueue.metricApproximateAgeOfOldestMessage({ label: 'light' }),
        ...(browserQueue ? [browserQueue.metricApproximateAgeOfOldestMessage({ label: 'browser' })] : []),
      ]),
      graph('Changes found', [own('Changes')]),
    ],
    [heading('What is failing?')],
    [
      graph(
        'Responses by status',
        [...([2, 3, 4, 5] as const).map((n) => own(`Status${n}xx`, `${n}xx`)), own('NoAnswer', 'no answer')],
        { stacked: true },
      ),
      graph('Dead letters', [deadLetters.metricApproximateNumberOfMessagesVisible({ label: 'tickets' })]),
      graph('Throttles', [
        ...Object.entries({
          trigger,
          fetcher,
          lightFetcher,
          controller,
          ...(browserFetcher && { browserFetcher }),
        }).map(([label, lambda]) => lambda.metricThrottles({ label })),
        tableThrottles('Read'),
        tableThrottles('Write'),
      ]),
    ],
    [
      query(
        'Worst hosts',
        fetcher,
        12,
        ...failingHosts,
        'stats sum(failure.errors) as errorCount by failure.host, job',
        'sort errorCount desc',
        'limit 20',
      ),
      query(
        'Worst hosts, by status (below 0: no answer)',
        fetcher,
        12,
        ...failingHosts,
        'stats sum(failure.errors) as errorCount by failure.host, failure.code',
        'sort errorCount desc',
        'limit 20',
      ),
    ],
    [heading('What has it cost?')],
    [
      total('Dollars in this time range, at list prices', own('Dollars')),
      graph('Dollars an hour', [formula('dollars', '3600 * spent / PERIOD(spent)', { spent: own('Dollars') })]),
      query(
        'Dollars by run',
        controller,
        8,
        'filter ispresent(cost)',
        'stats max(cost) as spent by job, run',
        'sort spent desc',
      ),
    ],
  ];
}

export const createDashboard = (
  scope: Construct,
  watched: Watched,
  alarms: cloudwatch.IAlarm[],
): cloudwatch.Dashboard => new cloudwatch.Dashboard(scope, 'Dashboard', { widgets: rowsOf(watched, alarms) });
