package btxml

import (
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// A fieldVariable is a field of a variable or sensor, as ports read it. It counts as a sensor.
type fieldVariable struct {
	variable // the field as a bool, number or string, if it is one

	root  variable // the variable or sensor that the field is a part of
	name  string   // as in stats.damage
	place string   // of the port, for run-time errors
	field script.Symbol
}

// newFieldVariable returns the field of owner that a name such as stats.damage means. It must exist.
func newFieldVariable(owner variable, name, place string) fieldVariable {
	if outer, ok := owner.(fieldVariable); ok {
		_, path, _ := strings.Cut(name, ".")
		owner, name = outer.root, outer.name+"."+path
	}
	f := fieldVariable{root: owner, name: name, place: place, field: owner.symbol().Field(name, place)}
	switch goType := f.field.Type(); script.KindOf(goType) {
	case script.Bool:
		f.variable = fieldAs[bool](f)
	case script.Int:
		if f.variable = fieldAs[int64](f); goType == durationType.Type {
			f.variable = fieldAs[time.Duration](f)
		}
	case script.Float:
		f.variable = fieldAs[float64](f)
	case script.String:
		f.variable = fieldAs[string](f)
	default:
		f.variable = typedVariable[struct{}]{}.constant(nil)
	}
	return f
}

// fieldAs returns a sensor that gives a field as a T. A variable of type T must be able to take the field.
func fieldAs[T any](f fieldVariable) typedVariable[T] {
	return typedVariable[T]{get: script.Reader[T](f.field, f.name, f.place)}
}

func (f fieldVariable) typ() *valueType              { return &valueType{Type: f.field.Type()} }
func (f fieldVariable) symbol() script.Symbol        { return f.field }
func (f fieldVariable) value(c *tree.Context) any    { return f.field.Read(c) }
func (f fieldVariable) print(c *tree.Context) string { return fmt.Sprint(f.field.Read(c)) }

// alias makes an alias of the root variable for a subtree, under a name that no variable there can hide.
func (f fieldVariable) alias(name string) (variable, tree.Declaration) {
	root, declaration := f.root.alias("(owner of " + name + ")")
	return newFieldVariable(root, f.name, f.place), declaration
}

// elements implements listVariable. Invariant: the field is a slice. All slices have the same header.
func (f fieldVariable) elements() func(*tree.Context) (unsafe.Pointer, int) {
	return fieldAs[[]struct{}](f).elements()
}
