export const missionOperations = {};
