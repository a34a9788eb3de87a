package script

import (
	"reflect"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// assignment compiles name op value. The assignment's own value is read back from the variable, which
// may have rounded it.
func (cp compiler) assignment(n *node) (expr, error) {
	name, op := n.operands[0].tokens[0], n.tokens[0]
	target, err := cp.compile(n.operands[0])
	if err != nil {
		return expr{}, err
	}
	if target.symbol.shared != nil && cp.compiled == nil {
		cp.compiled = map[*node]expr{}
	}
	operand, err := cp.compile(n.operands[1])
	switch {
	case err != nil:
		return expr{}, err
	case target.symbol.compileStore != nil:
	case target.symbol.isField || strings.Contains(name.text, "."):
		return expr{}, errorAt(name.offset, "%v is a field, which scripts can only read; store in a variable, or change it in a node", name)
	default:
		return expr{}, errorAt(name.offset, "%v is a constant and cannot be assigned; use another name", name)
	}
	if target.kind == Int && operand.isFraction() && op.is(":=", "=", "+=", "-=") {
		cp.warnf(op, "%v holds whole numbers, so storing %v in it will fail; make it a float, as with %.40s := 0.0",
			name, evalOf[float64](operand)(nil), name.text)
	}
	stored, err := cp.storedValue(op, target, operand)
	switch {
	case err != nil:
		return expr{}, err
	case stored.fits(target.symbol.goType):
	case op.is(":=") && stored.kind == Other && stored.symbol != nil && stored.symbol.isField:
		return expr{}, errorAt(op.offset, "%v holds %v and cannot take %v; use a variable that the game registers with that type", name, target, stored)
	default:
		return expr{}, errorAt(op.offset, "%v holds %v and cannot take %v; a variable keeps its type, so use another one", name, target, stored)
	}
	to := destination{cp.location(), name.text, target.symbol.goType}
	store := target.symbol.compileStore(to, stored)
	if target.symbol.shared != nil {
		store = cp.sharedAssignment(n, to, target.symbol.shared, store)
	}
	e := target.after(store)
	e.effect, e.symbol = store, target.symbol
	return e, nil
}

// storedValue returns what an assignment stores: the right side for := and =, and the result of the
// arithmetic for += and the like.
func (cp compiler) storedValue(op token, target, operand expr) (expr, error) {
	if op.is(":=", "=") {
		return operand, nil
	}
	return cp.binary(op, target, operand)
}

// unshared wraps a getter to copy the slices and maps in its result. After a = b, changing b then leaves
// a alone.
func unshared[T any](get func(*tree.Context) T) func(*tree.Context) T {
	if !value.MayShare(reflect.TypeFor[T]()) {
		return get
	}
	clone := value.Copier[T]()
	return func(c *tree.Context) T { return clone(get(c)) }
}
