// Jest keeps 100 frames and maps each to its source. The simulations throw thousands of errors, and the handler logs
// the stack of each.
Error.stackTraceLimit = 5;
