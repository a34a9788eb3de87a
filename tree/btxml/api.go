// Package btxml loads trees from the XML files of BehaviorTree.CPP and Groot2.
//
// The game nodes are written like this, with times in milliseconds:
//
//	<Priority> <Case if="script" aborts="both|self|lower|none">child</Case>... last child </Priority>
//	<Utility margin="0.1"> <Scored score="script">child</Scored>... </Utility>
//	<RandomFallback> <Weighted weight="script">child</Weighted> or any child... </RandomFallback>
//	<RandomSequence>  <Chance probability="0.5">  <Cooldown msec="500">
//	<Service interval_msec="250" code="script">  <SimpleParallel delayed="false">
//	<WaitUntil if="script"/>  <RandomSleep msec="500" variation_msec="100"/>
//	<WaitForEvent event="alarm" into="{v}"/>  <EventWithin event="alarm" msec="500" into="{v}"/>
//	<SendEvent event="alarm" to="self|group|everyone|{entity}" payload="{v}"/>
//	<StateMachine> <State name="calm" on="alarm -> flee; bell -> eat">child</State>... </StateMachine>
//	<Graft slot="orders"/>
package btxml

import (
	"errors"
	"io"
	"io/fs"

	"github.com/kaiware-bt/kaiware/tree"
)

// A Registry says what the names in a file mean. Mistakes in filling it are
// reported by Load and WriteModel.
type Registry struct{}

// NewRegistry returns a registry with the built-in nodes.
func NewRegistry() *Registry { return &Registry{} }

// Action registers a leaf. P is a struct of In, Out and InOut fields, with the
// tags port:"name,required" (the default name is the field's in snake_case),
// default:"text" and doc:"text".
func Action[P any](r *Registry, name string, build func(P) tree.Node) {}

// Condition is like Action, for a leaf that editors show as a condition.
func Condition[P any](r *Registry, name string, build func(P) tree.Node) {}

// Decorator is like Action, for a node with one child.
func Decorator[P any](r *Registry, name string, build func(P, tree.Node) tree.Node) {}

// Control is like Action, for a node with one child or more.
func Control[P any](r *Registry, name string, build func(P, []tree.Node) tree.Node) {}

// Action registers a ready node, with no ports, as a leaf.
func (r *Registry) Action(name string, node tree.Node) {}

// Condition registers a ready node, with no ports, as a condition.
func (r *Registry) Condition(name string, node tree.Node) {}

// Type gives a port type a name and a way to read literals.
func Type[T any](r *Registry, name string, parse func(string) (T, error)) {}

// Enum registers a port type whose literals are the names given.
func Enum[T ~int | ~uint8](r *Registry, name string, values map[string]T) {}

// Var makes the name of v mean v in files.
func Var[T any](r *Registry, v tree.Var[T]) {}

// Sensor makes a name a read-only variable, whose value read gives each time:
// the way for a Case, a Scored or any script to ask the game.
func Sensor[T any](r *Registry, name string, read func(*tree.Context) T) {}

// Event makes the name of e mean e in files.
func Event[T any](r *Registry, e tree.Event[T]) {}

// StandIns registers the nodes of a model that r lacks.
func (r *Registry) StandIns(model Source, build func(name string, children []tree.Node) tree.Node) {}

// WriteModel writes a TreeNodesModel for Groot2.
func (r *Registry) WriteModel(w io.Writer) error { return errors.ErrUnsupported }

// An In is an input port. A time.Duration reads "1.5s", or a number of milliseconds.
type In[T any] struct{}

// Get returns the port's value.
func (p In[T]) Get(c *tree.Context) (value T) { return value }

// IsSet reports whether the file or a default gives the port a value.
func (p In[T]) IsSet() bool { return false }

// An Out is an output port.
type Out[T any] struct{}

// Set writes the port's variable, if it has one.
func (p Out[T]) Set(c *tree.Context, value T) {}

// An InOut is a port that is read and written.
type InOut[T any] struct {
	In[T]
	Out[T]
}

// A Source is a file in a file system.
type Source struct {
	FS   fs.FS
	Name string
}

// An Option is a setting for Load.
type Option func()

// Main picks the tree to load by its ID.
func Main(id string) Option { return nil }

// With passes options on to tree.Compile.
func With(options ...tree.Option) Option { return nil }

// Load returns the main tree of a file, named by its ID.
func Load(fsys fs.FS, name string, r *Registry, options ...Option) (*tree.Tree, error) {
	return nil, errors.ErrUnsupported
}

// Files returns the names of all the files that Load reads or tries to.
func Files(fsys fs.FS, name string) []string { return []string{name} }

// Check checks every tree in a file against the built-in nodes and the models.
func Check(fsys fs.FS, name string, models ...Source) error { return errors.ErrUnsupported }
