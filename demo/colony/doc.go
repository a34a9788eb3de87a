// Package colony is the colony of docs/recipes.md: colonists who eat, sleep and haul, a hunter, and a boss.
//
// It has no window. The code to copy is in the example files, and colony_test.go checks what the recipes
// say, with and without workers.
package colony
