export { explain, howToGrant } from '../operator/words.js';
