/** Gives a template's resources their names, and fills in its references as CloudFormation would. */
import { GossamerError } from '../../lib/errors.ts';

export const ACCOUNT = '000000000000';
export const REGION = 'us-east-1';

// oxlint-disable-next-line typescript/no-explicit-any -- CloudFormation's schemas are too many to restate.
export type Json = any;

export interface Template {
  Resources: Record<string, { Type: string; Properties?: Json }>;
  Outputs?: Record<string, { Value: Json; Description?: string }>;
}

export interface Resource {
  id: string;
  name: string;
  arn: string;
  /** What `Ref` gives. */
  ref: string;
  properties: Json;
}

export interface Deployment {
  stack: string;
  stackId: string;
  ofType(type: string): Resource[];
  outputs: { key: string; value: string; description?: string }[];
}

const arn = (service: string, resource: string): string => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;

export function deploymentOf(
  template: Template,
  stack: string,
  queueOrigin: string,
  functionUrl = 'http://function.invalid/',
): Deployment {
  const stackId = arn('cloudformation', `stack/${stack}/local`);
  const pseudo: Record<string, string> = {
    'AWS::AccountId': ACCOUNT,
    'AWS::Region': REGION,
    'AWS::Partition': 'aws',
    'AWS::URLSuffix': 'amazonaws.com',
    'AWS::StackName': stack,
    'AWS::StackId': stackId,
  };

  function identify(id: string): Omit<Resource, 'properties'> {
    const resource = template.Resources[id];
    if (!resource) throw new Error(`The template refers to ${id}, which it does not have.`);
    const { Type, Properties = {} } = resource;
    const given = resolve(Properties.StateMachineName ?? Properties.TableName ?? Properties.QueueName) as string;
    const name = given ?? `${stack}-${id}`.slice(-58) + (Properties.FifoQueue ? '.fifo' : '');
    const named = (arn: string, ref = name) => ({ id, name, arn, ref });
    switch (Type) {
      case 'AWS::DynamoDB::Table':
        return named(arn('dynamodb', `table/${name}`));
      case 'AWS::S3::Bucket':
        return { id, name: name.toLowerCase(), ref: name.toLowerCase(), arn: `arn:aws:s3:::${name.toLowerCase()}` };
      case 'AWS::SQS::Queue':
        return named(arn('sqs', name), `${queueOrigin}/${ACCOUNT}/${name}`);
      case 'AWS::Lambda::Function':
        return named(arn('lambda', `function:${name}`));
      case 'AWS::Lambda::Version':
        return named('', `${arn('lambda', `function:${resolve(Properties.FunctionName)}`)}:1`);
      case 'AWS::StepFunctions::StateMachine':
        return named(arn('states', `stateMachine:${name}`), arn('states', `stateMachine:${name}`));
      case 'AWS::SecretsManager::Secret':
        return named(arn('secretsmanager', `secret:${name}-AbCdEf`), arn('secretsmanager', `secret:${name}-AbCdEf`));
      case 'AWS::Events::EventBus':
        return { ...named(arn('events', `event-bus/${Properties.Name}`), Properties.Name), name: Properties.Name };
      case 'AWS::Scheduler::ScheduleGroup':
        return {
          id,
          name: Properties.Name,
          ref: Properties.Name,
          arn: arn('scheduler', `schedule-group/${Properties.Name}`),
        };
      default:
        return named(arn(Type.split('::')[1]!.toLowerCase(), name));
    }
  }

  /** A secret comes from the variable of the same name as its id. */
  function secret(id: string): string {
    const value = process.env[id];
    if (value !== undefined) return value;
    throw new GossamerError('USAGE', `The stack needs the secret ${id}. Set an environment variable of that name.`);
  }

  function resolve(value: Json): Json {
    if (typeof value === 'string')
      return value.replace(/\{\{resolve:secretsmanager:([^:}]+).*?\}\}/g, (_, id) => secret(id));
    if (Array.isArray(value)) return value.map(resolve);
    if (!value || typeof value !== 'object') return value;
    const [key = '', argument] = Object.entries<Json>(value)[0] ?? [];
    if (key === 'Ref') return pseudo[argument] ?? identify(argument).ref;
    if (key === 'Fn::Join') return resolve(argument[1]).join(argument[0]);
    if (key === 'Fn::Sub') return argument.replace(/\$\{(.+?)\}/g, (_: string, Ref: string) => resolve({ Ref }));
    if (key === 'Fn::GetAtt' && argument[1] === 'Arn') return identify(argument[0]).arn;
    if (key === 'Fn::GetAtt' && argument[1] === 'FunctionUrl') return functionUrl;
    if (key === 'Fn::GetAtt' && argument[1] === 'FunctionArn')
      return resolve(template.Resources[argument[0]]!.Properties.TargetFunctionArn);
    if (key === 'Fn::GetAtt' && argument[1].endsWith('Name')) return identify(argument[0]).name;
    if (key.startsWith('Fn::')) throw new Error(`The emulated stack cannot resolve ${JSON.stringify(value)}.`);
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, resolve(inner)]));
  }

  return {
    stack,
    stackId,
    ofType: (type) =>
      Object.entries(template.Resources)
        .filter(([, resource]) => resource.Type === type)
        .map(([id, resource]) => ({ ...identify(id), properties: resolve(resource.Properties ?? {}) })),
    outputs: Object.entries(template.Outputs ?? {}).map(([key, output]) => ({
      key,
      value: resolve(output.Value),
      description: output.Description,
    })),
  };
}
