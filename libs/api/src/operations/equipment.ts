export const equipmentOperations = {};
