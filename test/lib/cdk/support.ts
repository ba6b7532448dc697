import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import 'aws-cdk-lib/testhelpers/jest-autoclean';
import { transformSync } from 'esbuild';
import { FifoConsumer } from 'sqs-unjam/cdk';
import { ROOT, samples } from '../../support/manual.js';

// The CDK's template linter takes seconds to load in each test file. app.long.test.ts and .ci/cfn-lint run it once each.
process.env.CDK_VALIDATION = 'false';

export const ENTRY = join(ROOT, 'lambda/handler.ts');

/** Bundling takes a second, so only the tests about it turn it on. */
export const newApp = (context = {}) => new App({ context: { 'aws:cdk:bundling-stacks': [], ...context } });

/** `props` may be a function of the stack, for props that need other constructs. */
export function build(props = {}, app = newApp()) {
  const stack = new Stack(app, 'Test');
  const consumer = new FifoConsumer(stack, 'Orders', {
    entry: ENTRY,
    ...(typeof props === 'function' ? props(stack) : props),
  });
  return { app, stack, consumer };
}

export function synth(props = {}, app = newApp()) {
  const built = build(props, app);
  const template = Template.fromStack(built.stack);
  const resource = (construct) => template.toJSON().Resources[built.stack.getLogicalId(construct.node.defaultChild)];
  const all = (type) => Object.values(template.findResources(type)).map(({ Properties }) => Properties);
  const variables = resource(built.consumer.function).Properties.Environment.Variables;
  return { ...built, template, resource, all, variables };
}

export const annotationsOf = (consumer, level) =>
  consumer.node.metadata.filter(({ type }) => type === `aws:cdk:${level}`).map(({ data }) => data);

export const warningsOf = (consumer) => annotationsOf(consumer, 'warning');

/** Each `action on LogicalId` that the stack's IAM policies allow, in the statements that `matches` picks. */
export function granted(template, matches = () => true) {
  return Object.values(template.findResources('AWS::IAM::Policy'))
    .flatMap(({ Properties }) => Properties.PolicyDocument.Statement)
    .filter(matches)
    .flatMap(({ Action, Resource }) => {
      const target = Resource['Fn::GetAtt']?.[0].replace(/^Orders|[0-9A-F]{8}$/g, '') ?? JSON.stringify(Resource);
      return [Action].flat().map((action) => `${action} on ${target}`);
    })
    .sort();
}

/** The exports of each TypeScript sample on a page, together. */
export function sampleExports(name) {
  const modules = samples(name, 'ts').map((source) => {
    const module = { exports: {} };
    new Function('require', 'module', transformSync(source, { loader: 'ts', format: 'cjs' }).code)(require, module);
    return module.exports;
  });
  return Object.assign({}, ...modules);
}
