package btxml

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

func defineSwitch(cases int) *nodeDefinition {
	ports := []port{untyped(valueForm, "variable", "The value to compare.")}
	for i := range cases {
		ports = append(ports, optional(untyped(valueForm, fmt.Sprint("case_", i+1), fmt.Sprintf("The value for child %d.", i+1))))
	}
	return control(fmt.Sprint("Switch", cases), buildSwitch, ports...).withChildren(cases+1, cases+1).withEvidence((*typeInferrer).gatherSwitch)
}

// gatherSwitch collects evidence from the variables that a Switch compares with each other.
func (t *typeInferrer) gatherSwitch(x *expandedNode) {
	subject := x.arg("variable")
	for _, a := range x.args {
		if a != subject && a.key != "" && subject.key != "" {
			subjectVar, caseVar := x.scope.bind(subject.key).fileVariable, x.scope.bind(a.key).fileVariable
			t.lateEvidence = append(t.lateEvidence, func() {
				t.matchStoredNames(subjectVar, caseVar, a)
				t.matchStoredNames(caseVar, subjectVar, a)
			})
		}
	}
}

// matchStoredNames proposes the type of other for fv, if that type is a bool or an enum and the file
// stores the names of its values in fv. As strings, those would never match.
func (t *typeInferrer) matchStoredNames(fv, other *fileVariable, at *portArgument) {
	t.watch(func() {
		hasNames := other.typ != nil && (other.typ.kind() == script.Bool || t.registry.types[other.typ.Type].members != nil)
		if hasNames && fv.typ == nil && len(fv.literals) > 0 && !fv.getsNumber && t.admits(fv, other.typ) {
			t.propose(fv, other.typ, byOutput, t.nextOrder(), at.ValuePos)
		}
	}, other)
}

func buildSwitch(x *expandedNode) tree.Node {
	subject := x.switchOperand("variable", x.firstVariable())
	var cases []func(*tree.Context) switchOperand
	var places []int
	for i, p := range x.def.ports[1:] {
		cases, places = append(cases, x.switchOperand(p.name, x.values["variable"].variable)), append(places, i)
	}
	return tree.Switch(func(c *tree.Context) int {
		value := subject(c)
		for i, other := range cases {
			if value.equals(other(c)) {
				return i
			}
		}
		return len(cases)
	}, places, x.childNodes()...)
}

// firstVariable returns the first variable among the ports of a Switch, or nil.
func (x *expandedNode) firstVariable() variable {
	for _, p := range x.def.ports {
		if v := x.values[p.name].variable; v != nil {
			return v
		}
	}
	return nil
}

// switchOperand returns the reader of one port of a Switch. A literal is parsed as the type of the
// variable like, if it can be.
func (x *expandedNode) switchOperand(name string, like variable) func(*tree.Context) switchOperand {
	a := x.arg(name)
	if a == nil {
		return func(*tree.Context) switchOperand { return switchOperand{number: math.NaN()} } // NaN equals nothing
	}
	if v := x.values[name].variable; v != nil {
		if v.typ().kind() == script.Other {
			x.reject(a, "a Switch cannot compare a value of type %s; give a number, a string, a bool or an enum", x.registry.nameOf(v.typ()))
		}
		return v.operand
	}
	fixed := switchOperand{text: a.Value, isText: true}
	if like != nil && like.typ().kind() != script.Other {
		if value, err := x.parse(like.typ(), a.Value); err == nil {
			fixed = operandOf(reflect.ValueOf(value))
		} else if like.typ().PkgPath() != "" && !isBlank(a.Value) {
			x.reject(a, "%v", err)
		} else if _, isNumber := fixed.asNumber(); !isNumber && !isBlank(a.Value) && !x.unknown.mayBeTheGames() {
			x.warn(a.ValuePos, "%s: this never matches, since %v", a.Name, err)
		}
	}
	return func(*tree.Context) switchOperand { return fixed }
}

// A switchOperand is a value as a Switch compares it: text or a number.
type switchOperand struct {
	text   string
	number float64 // as scripts see it
	bits   uint64  // of a whole number, since a float rounds a large one

	isText, isWhole bool
}

func operandOf(v reflect.Value) switchOperand {
	switch {
	case v.Kind() == reflect.String:
		return switchOperand{text: v.String(), isText: true}
	case v.CanInt() && v.Type() == durationType.Type:
		return switchOperand{number: float64(v.Int()) / float64(time.Millisecond)}
	case v.CanInt():
		return switchOperand{number: float64(v.Int()), bits: uint64(v.Int()), isWhole: true}
	case v.CanUint():
		return switchOperand{number: float64(v.Uint()), bits: v.Uint(), isWhole: true}
	case v.CanFloat():
		return switchOperand{number: v.Float()}
	case v.Kind() == reflect.Bool && v.Bool():
		return switchOperand{number: 1}
	}
	return switchOperand{}
}

func (a switchOperand) equals(b switchOperand) bool {
	const tolerance = 1.0 / (1 << 23)
	if a.isWhole && b.isWhole {
		return a == b
	}
	if a.isText && b.isText && a.text == b.text {
		return true
	}
	x, ok := a.asNumber()
	if !ok {
		return false
	}
	y, ok := b.asNumber()
	return ok && math.Abs(x-y) <= tolerance
}

func (a switchOperand) asNumber() (float64, bool) {
	if a.isText {
		return script.Decimal(a.text)
	}
	return a.number, true
}
