export const creditOperations = {};
