// What the editor asks of the workbench, and gets: see editor.go, save.go and package edit.

/**
 * @typedef {{name: string, value: string}} Attribute
 * @typedef {{name: string, version: string, trees: string[], includes?: string[], isModel?: boolean}} FileSummary
 * @typedef {{text: string, elements: Element[], element: number, broken?: string}} Outline
 * @typedef {Outline & {version: string, readOnly?: string}} OpenedFile
 * @typedef {{name: string, attributes?: Attribute[], children?: NewNode[]}} NewNode
 * @typedef {{problems: Problem[] | null, nodes: NodeInfo[], names: Name[]}} Report
 * @typedef {{file: string, line: number, element: number, attribute?: string, message: string, isWarning?: boolean}} Problem
 * @typedef {{kind: string, name: string, type?: string}} Name
 * @typedef {{system: string, tree: string, agents: number, restarted: number, lost: number, error?: string}} Migration
 * @typedef {{isConflict?: boolean, version: string, copy?: string, migrations?: Migration[]}} SaveResult
 */

/**
 * @typedef {object} Element It is known by its place in its file's list.
 * @property {number} parent
 * @property {string} name
 * @property {Attribute[]} [attributes]
 * @property {boolean} [isOff]
 * @property {number} line
 * @property {number} column
 * @property {number} endLine
 * @property {number} endColumn
 * @property {string} [before] the comments that go with it, up to its first character
 * @property {string} [after]
 */

/**
 * @typedef {object} Change
 * @property {"set" | "unset" | "rename" | "name" | "insert" | "paste" | "move" | "delete" | "wrap" | "unwrap" | "off" | "on" | "extract" | "tree"} do
 * @property {number} [element]
 * @property {number} [parent]
 * @property {number} [index]
 * @property {string} [name]
 * @property {string} [value]
 * @property {NewNode} [node]
 * @property {string[]} [taken]
 */

/**
 * @typedef {object} NodeInfo
 * @property {string} name
 * @property {string} kind
 * @property {string} description
 * @property {boolean} isBuiltIn
 * @property {PortInfo[]} [ports]
 * @property {number} minChildren
 * @property {number} maxChildren -1 for any number
 * @property {string} [parent]
 */

/**
 * @typedef {object} PortInfo
 * @property {string} name
 * @property {string} direction
 * @property {string} type
 * @property {string} description
 * @property {string} [default]
 * @property {boolean} [required]
 * @property {string[]} [choices]
 */

export {};
