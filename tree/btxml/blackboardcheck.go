package btxml

import (
	"strconv"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Version 3's BlackboardCheck is listed and saved as a Precondition, and runs a script that
// compares its two values. The script knows each by a name of its own, so a key may be any text.

// checkOperands are those names.
var checkOperands = [2]string{"value_A", "value_B"}

// A comparison is what the script of a BlackboardCheck compares.
type comparison struct {
	keys   map[string]string // by operand, for those that are variables
	texts  map[string]string // and for those that are strings
	isText bool
}

// readCheck gives the arg of a BlackboardCheck its script.
func (l *loader) readCheck(el *document.Element, a *arg) (err error) {
	check := &comparison{keys: map[string]string{}, texts: map[string]string{}, isText: el.Check.Type == "String"}
	operands := checkOperands
	for i, attr := range []document.Attr{el.Check.A, el.Check.B} {
		key, isKey := l.keyOf(el, &arg{Attr: attr})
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
	a.comparison = check
	a.script, err = script.Parse(operands[0] + " == " + operands[1])
	return err
}

// scriptNumber returns a port's number as a script writes it.
func (l *loader) scriptNumber(text string) (string, bool) {
	if naturalType(text) == intType {
		return strings.TrimPrefix(strings.TrimSpace(text), "+"), true
	}
	value, err := l.parse(floatType, text)
	x, _ := value.(float64)
	return strconv.FormatFloat(x, 'e', -1, 64), err == nil
}

// links returns what the operands mean in a scope.
func (check *comparison) links(in *scope) map[string]*link {
	links := map[string]*link{}
	for name, key := range check.keys {
		if in.isConstant(key) {
			links[name] = sensorLink(in.registry.constants[key][0].sensor)
		} else {
			links[name] = in.link(key)
			links[name].exists = true
		}
	}
	for name, text := range check.texts {
		links[name] = sensorLink(typed[string]{}.constant(text))
	}
	return links
}
