// What the game sends: see protocol.go. Times are seconds of game time, and an agent is as in agents.js.

/**
 * @typedef {{name: string, errors: number, isPaused: boolean}} SystemView
 * @typedef {{name?: string, value: string, isCondition?: boolean}} Param
 * @typedef {{name: string, value: string, agents?: number[], time?: number}} NamedText
 * @typedef {{agent?: number, since?: number}} AgentTime
 * @typedef {{node: string, agents?: AgentTime[]}} AgentList
 * @typedef {{starts?: number, successes?: number, failures?: number, aborts?: number, failed?: number}} Outcome
 * @typedef {"start" | "end" | "abort"} BreakKind
 * @typedef {{node: string, on: BreakKind, agent?: number}} Breakpoint
 * @typedef {{id: string, name: string, nodes: NodeView[], events?: string[]}} TreeView
 * @typedef {{node: string, slot?: string, since: number, detail?: string, until?: number, agents?: number[]}} RunningNode
 * @typedef {"Running" | "Success" | "Failure" | "Skipped" | "Aborted"} NodeStatus
 */

/**
 * @typedef {object} Greeting
 * @property {string} page
 * @property {string} process
 * @property {string} run
 * @property {boolean} readOnly
 * @property {string} [folder]
 * @property {string} system
 * @property {SystemView[]} systems
 */

/**
 * @typedef {object} NodeView
 * @property {number} parent
 * @property {string} name
 * @property {string} [label]
 * @property {Param[]} [params]
 * @property {boolean} [isTest]
 * @property {boolean} [answersByEnding]
 * @property {string} [file]
 * @property {number} [line]
 * @property {number} [column]
 */

/**
 * @typedef {object} Step
 * @property {"start" | "end" | "read" | "test" | "event" | "log" | "fault"} kind
 * @property {string} [node]
 * @property {NodeStatus} [status]
 * @property {string} [by]
 * @property {string} [name]
 * @property {string} [value]
 * @property {NamedText[]} [reads]
 */

/**
 * @typedef {object} SentMoment A list that is left out is as in the moment before.
 * @property {number} agent
 * @property {number} time
 * @property {number} [until] when its steps were last repeated
 * @property {string} [tree]
 * @property {boolean} [isGone]
 * @property {boolean} [isPaused]
 * @property {boolean} [afterGap]
 * @property {number} [gapSince]
 * @property {boolean} [isUnknown] whether it only marks where a gap begins; the page makes these
 * @property {Step[]} [steps]
 * @property {RunningNode[]} [running]
 * @property {NamedText[]} [variables]
 * @property {NamedText[]} [queue]
 */

/**
 * @typedef {object} Status
 * @property {number} time
 * @property {boolean} isPaused
 * @property {boolean} isHeld
 * @property {number} meanFrame
 * @property {number} longestFrame
 * @property {number} agents
 * @property {number} ticked
 * @property {number} putOff
 * @property {number} heapUsed
 * @property {number} heapPeak
 * @property {number} heapTotal
 */

/**
 * @typedef {object} TreeCrowd
 * @property {string} tree
 * @property {number} time
 * @property {number} agents
 * @property {number[]} counts
 * @property {AgentTime[]} earliest
 * @property {AgentTime[]} staying
 * @property {number[]} [costs]
 * @property {number[]} some
 * @property {Outcome[]} outcomes
 * @property {number} countedSince
 * @property {{node: number, share: number, agent?: number}[]} [causes]
 */

/**
 * @typedef {object} ErrorGroup
 * @property {number} count
 * @property {number} time
 * @property {string} message
 * @property {boolean} [isMixed]
 * @property {number} [agent]
 * @property {string} [path]
 * @property {string} [node]
 * @property {string} [stack]
 */

/**
 * @typedef {object} Update
 * @property {TreeView[]} [trees]
 * @property {{agent: number, until: number}[]} [repeats]
 * @property {SentMoment[]} [moments]
 * @property {Status} [status]
 * @property {TreeCrowd[]} [crowd]
 * @property {AgentList} [listed]
 * @property {ErrorGroup[]} [errors]
 * @property {{agent: number, step: number}[]} [hits]
 * @property {boolean} [moreHits]
 * @property {Record<string, string>} [replaced]
 * @property {number} [select]
 */

/**
 * @typedef {object} Command
 * @property {"find" | "watch" | "unwatch" | "list" | "costs" | "read" | "payload" | "pause" | "resume" | "step" | "break" | "set" | "send" | "abort"} do
 * @property {number} [agent]
 * @property {string} [node]
 * @property {boolean} [on]
 * @property {string} [name]
 * @property {string} [text]
 * @property {Breakpoint[]} [breakpoints]
 */

/** @typedef {{type?: string, text: string}} EditableValue */

export {};
