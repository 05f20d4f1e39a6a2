const module = (await import(process.argv[2] ?? '')) as Record<string, (...args: unknown[]) => unknown>;

// An error is left uncaught: it is printed and ends this process, which fails the call.
process.on('message', async ({ name, args }: { name: string; args: unknown[] }) => {
  process.send?.({ result: await module[name]?.(...args) });
});
process.on('disconnect', () => process.exit(1));

export {};
