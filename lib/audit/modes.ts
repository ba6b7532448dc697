/** The ways to run a function that `fifoHandler` cannot work in, by the setting that turns each on. */
export const UNSUPPORTED_MODES = {
  capacityProviderConfig:
    'On Lambda Managed Instances invocations share a process and run on after a timeout, so a message could be ' +
    'overtaken, and ending the process would end other invocations.',
  durableConfig:
    'A durable function is suspended and replayed, and outlives its invocation, so a message could be overtaken.',
  tenancyConfig: 'A function with tenant isolation needs a tenant id, which a mapping does not send.',
} as const;

export type UnsupportedMode = keyof typeof UNSUPPORTED_MODES;

export function unsupportedModeOf(settings: Readonly<Record<UnsupportedMode, unknown>>): UnsupportedMode | undefined {
  return (Object.keys(UNSUPPORTED_MODES) as UnsupportedMode[]).find((name) => settings[name]);
}
