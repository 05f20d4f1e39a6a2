export const providerOperations = {};
