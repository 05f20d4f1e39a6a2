/** Runs on every in-process server when its test ends, before it is closed. */
export async function auditAtEnd(_server) {}
