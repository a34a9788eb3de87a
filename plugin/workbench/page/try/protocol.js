// What a try asks of the workbench, and gets: see try.go and scenarios.go.

/**
 * @typedef {{name: string, tree: string, drafts: Record<string, string>}} TryRequest
 * @typedef {{name: string, kind: "variable" | "sensor" | "function" | "event", type: string, choices?: string[]}} Input
 * @typedef {{node: string, name: string, kind: string, isCondition: boolean, outputs?: string[]}} Leaf
 * @typedef {{system: string, inputs?: Input[], leaves?: Leaf[]}} TryView
 * @typedef {{failure?: string}} SavedScenario
 */

export {};
