export const webhookOperations = {};
