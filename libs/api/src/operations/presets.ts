export const presetOperations = {};
