export const screenOperations = {};
