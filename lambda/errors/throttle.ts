/** Most AWS services throttle with status 400, so only the name tells. */
const AWS_THROTTLES =
  /Throttl|RequestLimitExceeded|^(ProvisionedThroughputExceededException|TooManyRequestsException|BandwidthLimitExceeded|SlowDown)$/;

/** Whether AWS asks for fewer calls. It takes an error's `name`, or the `Code` of a failed entry of a batch. */
export const isAwsThrottle = (name: string): boolean => AWS_THROTTLES.test(name);
