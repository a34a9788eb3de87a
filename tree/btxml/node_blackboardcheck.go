package btxml

import (
	"strconv"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Version 3's BlackboardCheck is listed and saved as a Precondition, and runs a script that
// compares its two values. The script knows each value by a fixed name, so that a key need not be
// a valid name in a script.

// checkOperands are the names by which the script knows the two values.
var checkOperands = [2]string{"value_A", "value_B"}

// A blackboardCheck is what the script of a BlackboardCheck compares.
type blackboardCheck struct {
	keys   map[string]string // by operand: the key of each that is a variable
	texts  map[string]string // by operand: the text of each that is a string literal
	isText bool
}

// readCheck gives the arg of a BlackboardCheck its script.
func (l *loader) readCheck(el *document.Element, a *portArgument) (err error) {
	check := &blackboardCheck{keys: map[string]string{}, texts: map[string]string{}, isText: el.Check.Type == "String"}
	operands := checkOperands
	for i, attr := range []document.Attr{el.Check.A, el.Check.B} {
		key, isKey := l.keyOf(el, &portArgument{Attr: attr})
		number, isNumber := l.scriptNumber(attr.Value)
		switch name := operands[i]; {
		case isKey && key != "@":
			check.keys[name] = key
		case check.isText:
			check.texts[name] = attr.Value
		case isNumber:
			operands[i] = number
		case len(l.registry.constants[key]) > 0:
			operands[i] = key
		default: // true, false, or the name of a variable
			operands[i] = strings.ToLower(key)
		}
	}
	a.check = check
	a.script, err = script.Parse(operands[0] + " == " + operands[1])
	return err
}

// scriptNumber respells a port's number for a script, and reports whether text is a number.
func (l *loader) scriptNumber(text string) (string, bool) {
	if naturalType(text) == intType {
		return strings.TrimPrefix(strings.TrimSpace(text), "+"), true
	}
	value, err := l.parse(floatType, text)
	x, _ := value.(float64)
	return strconv.FormatFloat(x, 'e', -1, 64), err == nil
}

// bindings returns what the operands mean in a scope.
func (check *blackboardCheck) bindings(in *scope) map[string]*binding {
	bindings := map[string]*binding{}
	for name, key := range check.keys {
		if in.isConstant(key) {
			bindings[name] = sensorBinding(in.registry.constants[key][0].sensor)
		} else {
			bindings[name] = in.bind(key)
			bindings[name].exists = true
		}
	}
	for name, text := range check.texts {
		bindings[name] = sensorBinding(typedVariable[string]{}.constant(text))
	}
	return bindings
}
