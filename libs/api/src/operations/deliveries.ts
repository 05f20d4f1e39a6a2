export const deliveryOperations = {};
