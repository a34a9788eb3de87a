package script_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

const place = "guard.xml:3:9"

// values maps the names of variables to their values.
type values = map[string]any

// A board is an Env with a single scope, in which @k is k.
type board struct {
	symbols map[string]script.Symbol
	values  values
}

func newBoard() *board { return &board{map[string]script.Symbol{}, values{}} }

func (b *board) Lookup(name string) (script.Symbol, bool) {
	symbol, ok := b.symbols[key(name)]
	return symbol, ok
}

func (b *board) Warn(*script.Error) {}

func (b *board) Names() []string { return slices.Collect(maps.Keys(b.symbols)) }

// Ready knows two cooldowns, of which only "roar" is ready.
func (b *board) Ready(name string) (func(*tree.Context) bool, error) {
	if name != "roar" && name != "bite" {
		return nil, errors.New("there is no such cooldown")
	}
	return func(*tree.Context) bool { return name == "roar" }, nil
}

// functions are those of the game's that every board has.
var functions = map[string]script.Function{
	"alive": script.Alive,
	"twice": function(func(_ *tree.Context, n int16) int64 { return 2 * int64(n) }),
	"mix": function(func(_ *tree.Context, args struct {
		Weight float64
		A, B   int
	}) float64 {
		return float64(args.Weight*float64(args.A)) + float64(args.B)
	}),
	"describe": function(func(_ *tree.Context, args struct {
		Mood  mood
		Label label
		At    point
		Rest  time.Duration
		Flag  flag
	}) string {
		return fmt.Sprint(args)
	}),
	"flipped": function(func(_ *tree.Context, p point) point { return point{p.y, p.x} }),
}

func function[A, R any](f func(*tree.Context, A) R) script.Function {
	made, err := script.NewFunction("f", f)
	if err != nil {
		panic(err)
	}
	return made
}

func (b *board) Function(name string) (script.Function, error) {
	f, ok := functions[name]
	if !ok {
		return f, errors.New("there is no such function")
	}
	return f, nil
}

func key(name string) string { return strings.TrimPrefix(name, "@") }

func (b *board) kind(name string) script.Kind {
	if function, index, isCall := script.PartOfCall(name); isCall && index < 0 {
		return map[string]script.Kind{"alive": script.Bool, "twice": script.Int, "mix": script.Float, "describe": script.String}[function]
	}
	owner, _, _ := strings.Cut(key(name), ".")
	if b.values[owner] == nil {
		return script.Unknown
	}
	goType, _ := script.FieldType(reflect.TypeOf(b.values[owner]), name)
	return script.KindOf(goType)
}

// with adds a variable to b.
func with[T any](b *board, name string, initial T) *board {
	b.values[name] = initial
	b.symbols[name] = script.Accessor(
		func(*tree.Context) T { return b.values[name].(T) },
		func(_ *tree.Context, value T) { b.values[name] = value })
	return b
}

// declare adds a variable unless b has it, and reports whether it did.
func (b *board) declare(name string, kind script.Kind) bool {
	if b.kind(name) != script.Unknown {
		return false
	}
	switch kind {
	case script.Bool:
		with(b, key(name), false)
	case script.Int:
		with(b, key(name), int64(0))
	case script.Float:
		with(b, key(name), 0.0)
	case script.String:
		with(b, key(name), "")
	default:
		return false
	}
	return true
}

// load parses code, and adds the variables that it creates.
func (b *board) load(code string) (*script.Script, error) {
	s, err := script.Parse(code)
	for again := err == nil; again; {
		again = slices.ContainsFunc(s.AppendUses(nil, b.kind, false), func(u script.Use) bool {
			return u.Access == script.Create && b.declare(u.Name, cmp.Or(u.Kind, u.Guess))
		})
	}
	return s, err
}

// run returns the error of any stage.
func (b *board) run(t testing.TB, code string) error {
	t.Helper()
	s, err := b.load(code)
	if err != nil {
		return err
	}
	do, err := s.Statement(b, place)
	if err != nil {
		return err
	}
	return tick(t, do)
}

// tick calls do in an agent that declares variables, and returns how it failed.
// A panic fails the test.
func tick(t testing.TB, do func(*tree.Context), variables ...tree.Declaration) (failure error) {
	t.Helper()
	leaf := tree.Do("Run", func(c *tree.Context) tree.Status {
		do(c)
		return tree.Success
	})
	config := systems.Config{HeapBytes: 64 << 10, OnError: func(err error) { failure = err }}
	bttest.NewWith(t, config, leaf.Uses(variables...)).Tick()
	if agent := new(tree.AgentError); errors.As(failure, &agent) && agent.Stack != nil {
		t.Fatal(failure)
	}
	return failure
}

// mistake returns err as a mistake found at load, or nil.
func mistake(err error) *script.Error {
	var found *script.Error
	errors.As(err, &found)
	return found
}

func mustParse(t testing.TB, code string) *script.Script {
	t.Helper()
	s, err := script.Parse(code)
	if err != nil {
		t.Fatalf("%s: %v", code, err)
	}
	return s
}
