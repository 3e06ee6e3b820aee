import { Duration, Stack } from 'aws-cdk-lib';
import { Alarm, type IMetric, MathExpression, Metric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { Construct } from 'constructs';
import { engineMetric, PERIOD, type Watched } from './watched.ts';

/** Fewer requests than this in a period say too little about a rate. */
const LEAST_REQUESTS = 20;

interface AlarmRule {
  metric: IMetric;
  alarmDescription: string;
  threshold?: number;
  evaluationPeriods?: number;
  datapointsToAlarm?: number;
}

const anyOf = (usingMetrics: Record<string, IMetric>): IMetric =>
  new MathExpression({ expression: `SUM([${Object.keys(usingMetrics).join(', ')}])`, usingMetrics, period: PERIOD });

function rulesFor({ crawler, deadLetters, workflow, trigger }: Watched): Record<string, AlarmRule> {
  const dropped = new Metric({
    namespace: 'AWS/Scheduler',
    metricName: 'InvocationDroppedCount',
    dimensionsMap: { ScheduleGroup: crawler },
    statistic: 'Sum',
  });
  return {
    DeadLetterAlarm: {
      metric: deadLetters.metricApproximateNumberOfMessagesVisible(),
      alarmDescription:
        "A ticket failed five times. No URL is lost, and its host gets another. The fetcher's log has the cause.",
    },
    StalledRunAlarm: {
      metric: engineMetric(crawler, 'StalledRuns'),
      // Ticks may be three periods apart, and fall either side of one.
      evaluationPeriods: 4,
      datapointsToAlarm: 1,
      alarmDescription:
        "A run has work that is due, and has stored nothing for half an hour. Look at the dashboard's throttles and " +
        "queue age, then at the fetcher's log.",
    },
    FailedRunAlarm: {
      metric: anyOf({ runs: engineMetric(crawler, 'FailedRuns'), workflows: workflow.metricFailed() }),
      alarmDescription:
        'A run fetched nothing, or a fault paused or ended it. "gossamer status JOB" or the controller\'s log says why. ' +
        'Mend that, then run "gossamer resume JOB".',
    },
    MissedScheduleAlarm: {
      metric: anyOf({ skipped: engineMetric(crawler, 'MissedFirings'), faults: trigger.metricErrors(), dropped }),
      alarmDescription:
        'A schedule started no run, because the run before is unfinished or the trigger failed, or a seed file in the ' +
        "inbox was not read. The trigger's log says which.",
    },
    ErrorRateAlarm: {
      metric: new MathExpression({
        expression: `IF(requests >= ${LEAST_REQUESTS}, 100 * errors / requests, 0)`,
        usingMetrics: { errors: engineMetric(crawler, 'Errors'), requests: engineMetric(crawler, 'Requests') },
        period: Duration.minutes(15),
      }),
      threshold: 25,
      alarmDescription:
        'A quarter of the requests got no answer, a 403, a 429 or a 5xx. The dashboard lists the worst hosts: give ' +
        'them a longer delay, or exclude them.',
    },
  };
}

export function createAlarms(scope: Construct, watched: Watched, email?: string): { topic: Topic; alarms: Alarm[] } {
  const topic = new Topic(scope, 'Alarms', { enforceSSL: true });
  // Asking for SSL replaces the default policy, which is what let CloudWatch publish.
  const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(scope).account } };
  topic.grantPublish(new ServicePrincipal('cloudwatch.amazonaws.com', { conditions }));
  if (email) topic.addSubscription(new EmailSubscription(email));

  // Nothing reports between crawls, so silence is health.
  const usual = { threshold: 1, evaluationPeriods: 1, treatMissingData: TreatMissingData.NOT_BREACHING };
  const alarms = Object.entries(rulesFor(watched)).map(([id, rule]) => new Alarm(scope, id, { ...usual, ...rule }));
  for (const alarm of alarms) alarm.addAlarmAction(new SnsAction(topic));
  return { topic, alarms };
}
