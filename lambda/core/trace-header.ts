/**
 * A message's `AWSTraceHeader` as a copy of the message should carry it, or undefined if SQS would refuse it.
 *
 * `Lineage` is left out. It counts a message's passes through Lambda, which stops a chain at about 16, so a message
 * that was dead-lettered and redriven often enough would otherwise never run again.
 */
export function forwardedTraceHeader(header: string | undefined): string | undefined {
  const fields = (header ?? '').split(';').map((field) => field.trim());
  const kept = fields.filter((field) => field !== '' && !/^Lineage=/i.test(field));
  return kept.some((field) => field.startsWith('Root=')) ? kept.join(';') : undefined;
}
