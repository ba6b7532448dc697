import { ACCOUNT_ID } from '../../model/message.js';
import type { Reply } from './replies.js';

const LOCAL_CALLER = `arn:aws:iam::${ACCOUNT_ID}:user/you`;

const IDENTITY = `<Arn>${LOCAL_CALLER}</Arn><UserId>you</UserId><Account>${ACCOUNT_ID}</Account>`;

/** The one call of STS that the operator's library makes, to record who made a change. */
export const STS_SERVICE = {
  /** A handler that has been given another endpoint should get that one's account. */
  owns: (): boolean => false,
  handle: (): Reply => ({
    status: 200,
    headers: { 'content-type': 'text/xml' },
    body: `<GetCallerIdentityResponse><GetCallerIdentityResult>${IDENTITY}</GetCallerIdentityResult></GetCallerIdentityResponse>`,
  }),
};
