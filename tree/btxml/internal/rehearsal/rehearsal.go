// Package rehearsal is how packages btxml and scenario talk to each other.
package rehearsal

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A Cast says what stands in for the game.
type Cast interface {
	// StandIn returns the node for one of the game's elements, or the zero Node to have the game build it.
	StandIn(Part) tree.Node

	// Entity returns the entity with a name, and makes it if there is none.
	Entity(name string) donburi.Entity
	HasEntity(name string) bool
}

// A Part is one use of an element that the game registers, or of a Graft, which the game fills.
type Part struct {
	Name     string
	Pos      document.Position
	Kind     document.Kind
	Children []tree.Node
	HasCode  bool // whether the game can build it
	IsGraft  bool

	Outputs []string
	// Output reads a value for an output port, or for a field of one, as in target.hp.
	Output func(name, value string) (Change, error)
}

// A Change is made in the Context of an agent.
type Change func(*tree.Context)

// A Field is a value for one field of a struct.
type Field struct{ Name, Value string }

// A Stage is a loaded tree, and the names at its top. Values are written as in tree files.
type Stage interface {
	Tree() *tree.Tree
	Inputs() []Input

	// Set reads a value for a variable, a sensor or a field of either; for the result of a function, named
	// as in f(); or for the number of places of a key, named as in pool[key].
	Set(name, value string) (Change, error)
	// Send reads an event's payload, which may be empty, and some of its fields.
	Send(event, payload string, fields []Field) (Change, error)
	// Condition compiles a script. With an error, offset is the mistake's place in the script.
	Condition(script string) (condition Condition, offset int, err error)

	// Format is tree.Format, but writes the member of an enum by its name.
	Format(tree.NamedValue) string

	// Reset forgets the values of sensors and functions.
	Reset()
}

// A Condition is a compiled script.
type Condition struct {
	Test  func(*tree.Context) bool
	Reads func(*tree.Context) []tree.NamedValue // the variables and sensors that it names
}

// An Input is something that a scenario can set or send.
type Input struct {
	Name    string
	Kind    string   // "variable", "sensor", "function" or "event"
	Type    string   // as a model names it; empty for an event without a payload
	Choices []string // of an enum or a bool
}
