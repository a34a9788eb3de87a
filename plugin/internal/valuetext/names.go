package valuetext

import (
	"reflect"
	"regexp"
	"slices"
)

// A value with a String method is shown by that, and no method reads such a text. So it is read by trying
// likely values until one is shown in the same way.

// names has, for each integer type that has been asked about, how its likely values are shown.
type names map[reflect.Type][]name

type name struct {
	text  string
	value reflect.Value
}

var (
	word   = regexp.MustCompile(`^\pL[\pL\pN_]*( \pL+)*$`)
	number = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]?\d+)?`)
)

// of tries the numbers that constants tend to have: small ones and single bits. Of several that are shown
// alike, it keeps the first.
func (n names) of(typ reflect.Type) []name {
	if found, isKnown := n[typ]; isKnown || !typ.Implements(stringerType) {
		return found
	}
	n[typ] = nil
	if zero := reflect.Zero(typ); !zero.CanInt() && !zero.CanUint() {
		return nil
	}
	isSeen := map[string]bool{}
	try := func(i int64) {
		value := reflect.ValueOf(i).Convert(typ)
		if text := show(value); !isSeen[text] {
			isSeen[text], n[typ] = true, append(n[typ], name{text, value})
		}
	}
	for i := range int64(256) {
		try(i)
	}
	for bit := 8; bit < typ.Bits(); bit++ {
		try(1 << bit)
	}
	try(-1)
	return n[typ]
}

// words returns the names that are worth suggesting, unlike "Mood(7)".
func (n names) words(typ reflect.Type) (words []string) {
	for _, name := range n.of(typ) {
		if word.MatchString(name.text) {
			words = append(words, name.text)
		}
	}
	return words
}

// hasName reports whether v is shown as a text that reads back, also as a part of another value.
func (n names) hasName(v reflect.Value) bool {
	return slices.ContainsFunc(n.of(v.Type()), func(name name) bool {
		return name.value.Equal(v) && (word.MatchString(name.text) || needsNoQuotes.MatchString(name.text))
	})
}

// read sets to a value that is shown as text, and reports whether it has found one.
func (n names) read(to reflect.Value, text string) bool {
	if !to.Type().Implements(stringerType) {
		return false
	}
	if to.Kind() == reflect.String {
		return text == show(to)
	}
	for _, name := range n.of(to.Type()) {
		if name.text == text {
			to.Set(name.value)
			return true
		}
	}
	guess := copyOf(to)
	if fillNumbers(guess, number.FindAllString(text, -1)); withoutSpaces(show(guess)) != withoutSpaces(text) {
		return false
	}
	to.Set(guess)
	return true
}

// fillNumbers sets the numbers in a value one after another, as for "(3, 4)", and returns those left over.
func fillNumbers(to reflect.Value, numbers []string) []string {
	switch {
	case len(numbers) == 0:
	case to.Kind() == reflect.Struct:
		for i := range to.NumField() {
			numbers = fillNumbers(to.Field(i), numbers)
		}
	case to.Kind() == reflect.Array:
		for _, element := range to.Seq2() {
			numbers = fillNumbers(element, numbers)
		}
	case to.CanSet() && readNumber(to, numbers[0]):
		return numbers[1:]
	}
	return numbers
}
