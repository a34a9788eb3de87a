// Package scenario is not for games: use bt test or package bttest. It reads and runs scenario files for them and
// for the workbench, and carries no promise. docs/testing.md describes the files.
package scenario
