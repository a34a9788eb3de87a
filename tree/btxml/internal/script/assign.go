package script

import (
	"fmt"
	"math"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// assignment compiles name op value, where target is the compiled name. Its
// value is read back from the variable, which may have rounded it.
func (k compiler) assignment(name, op token, target, value expr) (expr, error) {
	switch {
	case target.holder.writable:
	case strings.Contains(name.text, "."):
		return expr{}, errorAt(name.offset, "%v is a field, which scripts can only read; store in a variable, or change it in a node", name)
	default:
		return expr{}, errorAt(name.offset, "%v is a constant and cannot be assigned; use another name", name)
	}
	if target.kind == Int && value.isFraction() && op.is(":=", "=", "+=", "-=") {
		k.warnf(op, "%v holds whole numbers, so storing %v in it will fail; make it a float, as with %.40s := 0.0",
			name, evalOf[float64](value)(nil), name.text)
	}
	if !op.is(":=", "=") {
		var err error
		if value, err = k.binary(op, target, value); err != nil {
			return expr{}, err
		}
	}
	store := k.store(name.text, target.holder, value)
	if store == nil && op.is(":=") && value.kind == Other && value.holder != nil && value.holder.field != nil {
		return expr{}, errorAt(op.offset, "%v holds %v and cannot take %v; use a variable that the game registers with that type", name, target, value)
	}
	if store == nil {
		return expr{}, errorAt(op.offset, "%v holds %v and cannot take %v; a variable keeps its type, so use another one", name, target, value)
	}
	e := target.after(store)
	e.effect, e.holder = store, target.holder
	return e, nil
}

// store returns nil if the variable cannot take a value of that type.
func (k compiler) store(name string, variable *Symbol, value expr) func(*tree.Context) {
	if value.holder != nil && value.holder.goType == variable.goType {
		return exactCopy(variable, value)
	}
	to := destination{k.site(), name, variable.goType.String()}
	switch kind := variable.kind(); {
	case kind == Bool && value.kind == Bool:
		return storeIn(to, variable.bools, value)
	case kind == String && value.kind == String:
		return storeIn(to, variable.strings, value)
	case kind == Float && value.kind.isNumber():
		return storeIn(to, variable.floats, value.to(Float))
	case kind == Int && value.kind == Int:
		return storeIn(to, variable.ints, value)
	case kind == Int && value.kind == Float:
		return storeIn(to, variable.ints, checked(to.site, value, to.whole))
	}
	return nil
}

// exactCopy goes around the scripts' own types, and so keeps what they would
// lose, such as the nanoseconds of a Duration.
func exactCopy(variable *Symbol, value expr) func(*tree.Context) {
	store := variable.copyFrom(*value.holder)
	if value.effect == nil {
		return store
	}
	return inOrder(value.effect, store)
}

// A destination is what a run-time error says of a variable.
type destination struct {
	site         *site
	name, goType string
}

func (d destination) overflow(value any) error {
	return fmt.Errorf("%v overflows %s, whose type is %s", value, d.name, d.goType)
}

func (d destination) whole(f float64) (int64, error) {
	switch {
	case f != math.Trunc(f):
		return 0, fmt.Errorf("%s holds whole numbers and cannot take %v", d.name, f)
	case f < -0x1p63 || f >= 0x1p63:
		return 0, d.overflow(f)
	}
	return int64(f), nil
}

func storeIn[V scalar](to destination, variable view[V], value expr) func(*tree.Context) {
	eval, set := evalOf[V](value), variable.set
	return func(c *tree.Context) {
		if v := eval(c); !set(c, v) {
			to.site.fail(c, to.overflow(v))
		}
	}
}
