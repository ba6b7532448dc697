import { refuse } from '../core/checks.js';

/** The fence ends the process, and Lambda must end work that outlives its timeout. Managed Instances allow neither. */
export function checkCompute(environment: NodeJS.ProcessEnv): void {
  const { AWS_LAMBDA_INITIALIZATION_TYPE: type, AWS_LAMBDA_MAX_CONCURRENCY: concurrency } = environment;
  if (type !== 'lambda-managed-instances' && concurrency === undefined) return;
  throw new Error(
    'This function runs on Lambda Managed Instances, where invocations share a process and code runs on after its ' +
      'timeout, so order cannot be kept. Deploy it without a capacity provider.',
  );
}

export function checkContext(
  context: { readonly getRemainingTimeInMillis?: unknown; readonly tenantId?: unknown } | undefined,
): void {
  if (typeof context?.getRemainingTimeInMillis !== 'function') {
    refuse("The handler's second argument", context, "Lambda's context, which tells the deadline");
  }
  if (context.tenantId) {
    throw new Error(
      "This function isolates tenants, but one batch holds every tenant's messages. Nothing was run or acknowledged. " +
        'Deploy it without tenancyConfig.',
    );
  }
}
