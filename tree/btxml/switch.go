package btxml

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

func switchKind(cases int) *kind {
	ports := []port{untyped(valueForm, "variable", "The value to compare.")}
	for i := range cases {
		ports = append(ports, optional(untyped(valueForm, fmt.Sprint("case_", i+1), fmt.Sprintf("The value for child %d.", i+1))))
	}
	return control(fmt.Sprint("Switch", cases), buildSwitch, ports...).takes(cases+1, cases+1).hinting((*typer).hintSwitch)
}

// hintSwitch notes the variables that a Switch compares with each other.
func (t *typer) hintSwitch(s *site) {
	subject := s.arg("variable")
	for _, a := range s.args {
		if a != subject && a.key != "" && subject.key != "" {
			x, y := s.scope.link(subject.key).cell, s.scope.link(a.key).cell
			t.lateHints = append(t.lateHints, func() {
				t.matchStoredNames(x, y, a)
				t.matchStoredNames(y, x, a)
			})
		}
	}
}

// matchStoredNames gives c the type of other, if that is a bool or an enum and c stores the names of
// its values. As text they would never match.
func (t *typer) matchStoredNames(c, other *cell, at *arg) {
	t.watch(func() {
		hasNames := other.typ != nil && (other.typ.kind() == script.Bool || t.registry.types[other.typ.Type].members != nil)
		if hasNames && c.typ == nil && len(c.literals) > 0 && !c.getsNumber && t.admits(c, other.typ) {
			t.propose(c, other.typ, byOutput, t.next(), at.ValuePos)
		}
	}, other)
}

func buildSwitch(s *site) tree.Node {
	subject := s.operand("variable", s.firstVariable())
	var cases []func(*tree.Context) operand
	var places []int
	for i, p := range s.kind.ports[1:] {
		cases, places = append(cases, s.operand(p.name, s.values["variable"].variable)), append(places, i)
	}
	return tree.Switch(func(c *tree.Context) int {
		value := subject(c)
		for i, other := range cases {
			if value.equals(other(c)) {
				return i
			}
		}
		return len(cases)
	}, places, s.nodes()...)
}

// firstVariable returns the first variable among the ports of a Switch, or nil.
func (s *site) firstVariable() variable {
	for _, p := range s.kind.ports {
		if v := s.values[p.name].variable; v != nil {
			return v
		}
	}
	return nil
}

// operand returns the reader of one port of a Switch. A literal is read as the
// type of like, if it can be.
func (s *site) operand(name string, like variable) func(*tree.Context) operand {
	a := s.arg(name)
	if a == nil {
		return func(*tree.Context) operand { return operand{number: math.NaN()} } // which equals nothing
	}
	if v := s.values[name].variable; v != nil {
		if v.typ().kind() == script.Other {
			s.reject(a, "a Switch cannot compare a value of type %s; give a number, a string, a bool or an enum", s.registry.nameOf(v.typ()))
		}
		return v.operand
	}
	fixed := operand{text: a.Value, isText: true}
	if like != nil && like.typ().kind() != script.Other {
		if value, err := s.parse(like.typ(), a.Value); err == nil {
			fixed = operandOf(reflect.ValueOf(value))
		} else if like.typ().PkgPath() != "" && !isBlank(a.Value) {
			s.reject(a, "%v", err)
		} else if _, isNumber := fixed.asNumber(); !isNumber && !isBlank(a.Value) && !s.unknown.mayBeTheGames() {
			s.warn(a.ValuePos, "%s: this never matches, since %v", a.Name, err)
		}
	}
	return func(*tree.Context) operand { return fixed }
}

// An operand is a value as a Switch compares it: text or a number.
type operand struct {
	text   string
	number float64
	isText bool
}

func operandOf(v reflect.Value) operand {
	if v.Kind() == reflect.String {
		return operand{text: v.String(), isText: true}
	}
	return operand{number: numberIn(v)}
}

// numberIn returns a number or a bool as scripts see it.
func numberIn(v reflect.Value) float64 {
	switch {
	case v.CanInt() && v.Type() == durationType.Type:
		return float64(v.Int()) / float64(time.Millisecond)
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.CanFloat():
		return v.Float()
	case v.Kind() == reflect.Bool && v.Bool():
		return 1
	}
	return 0
}

func (a operand) equals(b operand) bool {
	const tolerance = 1.0 / (1 << 23)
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

func (a operand) asNumber() (float64, bool) {
	if a.isText {
		return script.Decimal(a.text)
	}
	return a.number, true
}
