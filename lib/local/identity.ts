import { ACCOUNT_ID } from '../model/message.js';
import { OFFLINE_ENVIRONMENT } from './offline.js';

export const FUNCTION_NAME = 'unjam-local';
export const FUNCTION_ARN = `arn:aws:lambda:${OFFLINE_ENVIRONMENT.AWS_REGION}:${ACCOUNT_ID}:function:${FUNCTION_NAME}`;
