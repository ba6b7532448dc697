// What errors say when a service is down or overloaded. A wrong "yes" makes a group wait for an hour, so a single word
// such as "timeout" or "unavailable" is never enough.

/**
 * Request timeout, too many requests, bad gateway, unavailable, gateway timeout, Cloudflare's for an origin that is
 * away, and "overloaded". A plain 500 is often the request's own doing.
 */
export const STATUSES = [408, 429, 502, 503, 504, 520, 521, 522, 523, 524, 529];

/** A name that does not exist (ENOTFOUND) is not here: waiting does not mend it, and a message can supply one. */
const SOCKET = 'E(CONN(REFUSED|RESET|ABORTED)|PIPE|TIMEDOUT|SOCKETTIMEDOUT|(HOST|NET)(UNREACH|DOWN)|AI_AGAIN)';

/** Each matches the whole of a code or of a class's name. */
export const CODES = [
  new RegExp(`^${SOCKET}$`),
  // fetch. `TimeoutError` is what `AbortSignal.timeout()` and many clients call a request with no reply.
  // `AbortError` is the same from a timer of one's own. The handler's time limit is never this, but a `MessageTimeout`.
  /^(UND_ERR_(SOCKET|(CONNECT|HEADERS|BODY)_TIMEOUT)|TimeoutError|AbortError)$/,
  // PostgreSQL: no connection, out of resources, shutting down or starting up, and a writer that is now a replica.
  /^(0800[0-7]|53[0-3]00|57P0[1-3]|25006)$/,
  // Prisma: no connection, a timeout, and none free in the pool.
  /^(P100[128]|P1017|P2024|P2037|PrismaClientInitializationError)$/,
  // MySQL: too many connections, and no reply. PostgREST: no connection to the database.
  /^(ER_(CON_COUNT_ERROR|USER_LIMIT_REACHED|TOO_MANY_USER_CONNECTIONS)|PROTOCOL_SEQUENCE_TIMEOUT|PGRST00[0-3])$/,
  // MongoDB, during an election.
  /^(NotWritablePrimary|NotPrimary\w+|PrimarySteppedDown|ShutdownInProgress|Interrupted(AtShutdown|DueToReplStateChange))$/,
  // ioredis, and the code that Google's and GraphQL's APIs take from gRPC.
  /^(MaxRetriesPerRequestError|DEADLINE_EXCEEDED|RESOURCE_EXHAUSTED)$/,
];

/** Codes as they stand in a message, where their capitals matter. */
export const CODES_IN_TEXT = [
  new RegExp(`(^|: |\\(|\\b(connect|read|write|getaddrinfo|query\\w+|with) )${SOCKET}\\b`),
  // gRPC
  /\b(14 UNAVAILABLE|4 DEADLINE_EXCEEDED|8 RESOURCE_EXHAUSTED)\b/,
  // Redis
  /(^|: )(LOADING|READONLY|CLUSTERDOWN|MASTERDOWN|TRYAGAIN|OOM) [A-Za-z]/,
];

/** These are read even beside a status such as 403, with which some APIs refuse a caller who is too fast. */
export const TOO_FAST =
  /\b(too many requests|rate.?limit(ed| exceeded| reached| error)|rate exceeded|request (was )?throttled|throttling (exception|error|failure))\b/;

/** In lower case. They are looked for in the message, and in names and codes read as words: `CONNECTION_CLOSED`. */
export const PHRASES = [
  // A connection could not be made, or has ended.
  /\b(connection|socket) ((is|was|has been) )?(unexpectedly |in )?(refused|reset|closed|lost|terminated|dropped|ended|aborted|error|failed|failure|hang up)\b/,
  /\b(closed|closing|lost|terminating|refused) (the )?connection\b|\bother side closed\b|\bsocket disconnected\b|\bnetwork (error|request failed)\b/,
  /\b(can ?not|can't|could not|couldn't|unable to|failed to) (connect($|[.:]| to\b)|reach (\S+ ){0,2}(server|database|host|service|api|endpoint|http))/,
  /\b(client|pool) (is|was) (closed|offline|cleared)\b|\bstream isn't writeable\b|\bserver selection\b|\bno (hosts?|servers?|brokers?) available\b/,
  // There was no reply in time.
  /\b(connect|connection|socket|network|request|read|query|command|operation|handshake|connack|gateway) (time ?out|timed out)\b(?! (must|should|is|cannot|option))/,
  /\b(timed out|timeout) ((after|in|of) )?\d+ ?(ms|s|milliseconds|seconds)\b(?! (is|must))|\btimeout expired\b|\baborted due to timeout\b/,
  /\b(timeout|timed out) (\w+ ){0,4}(connect|connecting|connection|handshake|response|reply)\b|^(timeout|timed out)( error)?(\.$| \()/,
  // The server says so itself. "Service unavailable in your region" is about the message.
  /\b(service|server|database|host|upstream|backend|api|network|endpoint|provider) (is )?(temporarily |currently )?(unavailable|unreachable|not available|down|overloaded|(too )?busy)\b(?! (in|for|at|to) (?!url|http|maintenance|\d))/,
  /\bbad gateway\b|\bno healthy upstream\b|\bupstream connect error\b|\boverloaded error\b|\b(server|system) (is )?(shutting down|starting up|shutdown in progress)\b/,
  /\btoo many (\w+ )?(connections|clients)\b|\bmax number of clients\b|\bread.only (transaction|replica|option)\b/,
];

/**
 * What a client says when it has lost the status or the cause. A web page in place of an API's reply is a gateway's. fetch
 * fails for a bad address too, which its cause would show.
 */
export const LAST_RESORT =
  /(^|response body: )<(!doctype )?html|^invalid json received from the stripe api|\bfetch failed$/i;
