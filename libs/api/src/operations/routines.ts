export const routineOperations = {};
