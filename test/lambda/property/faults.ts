import { crash } from 'sqs-unjam/testing';

const isDuring = ({ from, seconds }, now) => now >= from && now < from + seconds;

/** Which stretch of an outage `now` is in, if any. One that flaps has several. */
export function downtimeAt(outage, now) {
  if (!outage || !isDuring(outage, now)) return undefined;
  const { downSeconds = outage.seconds, upSeconds = 0 } = outage.flap ?? {};
  const [elapsed, period] = [now - outage.from, downSeconds + upSeconds];
  return elapsed % period < downSeconds ? Math.floor(elapsed / period) : undefined;
}

const isFailing = (aws, call, now) => Boolean(aws?.calls && call.match(aws.calls) && isDuring(aws, now));

/** A write to the ledger has only one part, so `fail-in-part` leaves it alone. */
export const mayFailWrites = (aws, now) => isFailing(aws, 'PutItem', now) && aws.fault !== 'fail-in-part';

/** The enumeration's fault, at the `nth` AWS call. With `crash`, the process dies as the request leaves. */
function atCall({ nth, fault, crash: dies, lasts }) {
  let calls = 0;
  let chosen;
  return (call, now) => {
    if (++calls !== nth) return lasts && call === chosen?.call && now < chosen.now + 2 ? fault : undefined;
    chosen = { call, now };
    if (dies) void crash();
    return fault;
  };
}

/** A scenario's faults, which are plain data so that a counterexample can be printed, as `simulate` takes them. */
export function toFaults({ settings, neglect }) {
  const { aws, ...others } = settings.faults;
  if (neglect?.cannotStart) others.cannotStart = (now) => isDuring(neglect.cannotStart, now);
  if (typeof aws !== 'object') return { aws, ...others };
  if (aws.nth) return { aws: atCall(aws), ...others };
  return { aws: (call, now) => (isFailing(aws, call, now) ? aws.fault : undefined), ...others };
}
