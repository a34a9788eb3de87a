// Package store has all that agents keep between ticks: their records, their blocks in the heap, and the claims of
// each key. It calls no hook.
package store
