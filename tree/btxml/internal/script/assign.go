package script

import (
	"reflect"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// assignment compiles name op value. Its own value is read back from the variable, which may have rounded it.
func (k compiler) assignment(n *node) (expr, error) {
	name, op := n.operands[0].tokens[0], n.tokens[0]
	target, err := k.compile(n.operands[0])
	if err != nil {
		return expr{}, err
	}
	if target.holder.shared != nil && k.compiled == nil {
		k.compiled = map[*node]expr{}
	}
	operand, err := k.compile(n.operands[1])
	switch {
	case err != nil:
		return expr{}, err
	case target.holder.store != nil:
	case target.holder.isField || strings.Contains(name.text, "."):
		return expr{}, errorAt(name.offset, "%v is a field, which scripts can only read; store in a variable, or change it in a node", name)
	default:
		return expr{}, errorAt(name.offset, "%v is a constant and cannot be assigned; use another name", name)
	}
	if target.kind == Int && operand.isFraction() && op.is(":=", "=", "+=", "-=") {
		k.warnf(op, "%v holds whole numbers, so storing %v in it will fail; make it a float, as with %.40s := 0.0",
			name, evalOf[float64](operand)(nil), name.text)
	}
	stored, err := k.storedValue(op, target, operand)
	switch {
	case err != nil:
		return expr{}, err
	case stored.fits(target.holder.goType):
	case op.is(":=") && stored.kind == Other && stored.holder != nil && stored.holder.isField:
		return expr{}, errorAt(op.offset, "%v holds %v and cannot take %v; use a variable that the game registers with that type", name, target, stored)
	default:
		return expr{}, errorAt(op.offset, "%v holds %v and cannot take %v; a variable keeps its type, so use another one", name, target, stored)
	}
	to := destination{k.site(), name.text, target.holder.goType}
	store := target.holder.store(to, stored)
	if target.holder.shared != nil {
		store = k.sharedAssignment(n, to, target.holder.shared, store)
	}
	e := target.after(store)
	e.effect, e.holder = store, target.holder
	return e, nil
}

// storedValue returns what an assignment stores: its right side, or for += and its like the result.
func (k compiler) storedValue(op token, target, operand expr) (expr, error) {
	if op.is(":=", "=") {
		return operand, nil
	}
	return k.binary(op, target, operand)
}

// unshared returns a getter whose results have slices and maps of their own, so that a variable
// does not change along with the one that it was copied from.
func unshared[T any](get func(*tree.Context) T) func(*tree.Context) T {
	if !value.MayShare(reflect.TypeFor[T]()) {
		return get
	}
	clone := value.Copier[T]()
	return func(c *tree.Context) T { return clone(get(c)) }
}
