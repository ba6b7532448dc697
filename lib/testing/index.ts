export type { AwsCall, AwsFault, Faults } from './faults.js';
export { crash, elapsedSeconds, perProcess, sleep } from './in-handler.js';
export type { StepResult } from './operator.js';
export type { OperatorStep } from './operator-steps.js';
export { type OutageScript, scriptOutage } from './outage.js';
export type { Fate, SimulatedDeadLetter, SimulatedMessage } from './recorder.js';
export type { SimulationSettings } from './settings.js';
export { type MessageToSend, type Simulation, simulate } from './simulate.js';
