// Package layout has a compiled tree as data: its nodes in depth-first order, what each keeps in the heap, its
// variables and events, and how much room its agents can need. It knows no hook, and no agent.
package layout
