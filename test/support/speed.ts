// Jest keeps 100 frames and maps each to its source. The simulations throw thousands of errors, and the handler logs
// the stack of each.
Error.stackTraceLimit = 5;

// With this set, each of some hundred child processes reads every certificate as it starts. Only the tests of the
// package, which fetch from a registry, use TLS.
if (process.env.npm_lifecycle_event !== 'test:package') delete process.env.NODE_EXTRA_CA_CERTS;
