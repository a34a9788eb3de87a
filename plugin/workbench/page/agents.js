// An agent is its whole entity: a version, above the number that people see and that donburi uses again. See agents.go.

const numbers = 2 ** 29;

/** @type {(number: number, version: number) => number} */
export const agentOf = (number, version) => version * numbers + number;

/** @param {number} agent */
export const agentName = (agent) => `#${agent % numbers}`;
