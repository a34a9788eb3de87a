package valuetext

import (
	"embed"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// Values that have no parts.

func (r reader) readDuration(to reflect.Value, text string) error {
	if to.Type() == timeType && text == tree.Never.String() {
		to.SetInt(int64(tree.Never))
		return nil
	}
	d, err := time.ParseDuration(text)
	if err != nil && !r.readLiteral(reflect.ValueOf(&d).Elem(), text) {
		return errors.New("write a time with its unit, such as 1.5s, or else milliseconds")
	}
	to.SetInt(int64(d))
	return nil
}

// readEntity leaves an entity that is typed as it is shown, although another may have taken over its id.
func (r reader) readEntity(to reflect.Value, text string) error {
	switch text {
	case show(to):
		return nil
	case tree.Format(donburi.Null):
		to.SetZero()
		return nil
	}
	id, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 32)
	if err != nil {
		return errors.New("write an entity as #12, or nobody")
	}
	for _, archetype := range r.world.Archetypes() {
		for _, e := range archetype.Entities() {
			if uint64(e.Id()) == id {
				to.SetUint(uint64(e))
				return nil
			}
		}
	}
	return fmt.Errorf("the world has no entity #%d", id)
}

func unmarshal(to reflect.Value, text string) error {
	parsed := reflect.New(to.Type())
	if err := parsed.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
		return err
	}
	to.Set(parsed.Elem())
	return nil
}

// readNumber reads a number as it is shown, and reports whether it could.
func readNumber(to reflect.Value, text string) bool {
	switch {
	case to.CanInt():
		n, err := strconv.ParseInt(text, 10, to.Type().Bits())
		return setIfRead(to, n, err)
	case to.CanUint():
		n, err := strconv.ParseUint(text, 10, to.Type().Bits())
		return setIfRead(to, n, err)
	case to.CanFloat():
		x, err := strconv.ParseFloat(text, to.Type().Bits())
		return setIfRead(to, x, err)
	}
	return false
}

func setIfRead[T int64 | uint64 | float64](to reflect.Value, number T, err error) bool {
	if err == nil {
		to.Set(reflect.ValueOf(number).Convert(to.Type()))
	}
	return err == nil
}

// readLiteral reads text as a tree file would, and reports whether it could.
func (r reader) readLiteral(to reflect.Value, text string) bool {
	return slices.ContainsFunc(r.trees, func(t *tree.Tree) bool { return tree.Internal.Parse(t, text, to) })
}

// withLiterals returns the trees that come from files. If there is none, it returns the plain tree.
func withLiterals(trees []*tree.Tree) (loaded []*tree.Tree) {
	for _, t := range trees {
		if _, isLoaded := edit.OriginOf(t); isLoaded {
			loaded = append(loaded, t)
		}
	}
	if loaded == nil {
		return []*tree.Tree{plainTree()}
	}
	return loaded
}

//go:embed plain.xml
var plainFile embed.FS

// plainTree has the literals that all tree files have. It lends them to trees that are written in Go.
var plainTree = sync.OnceValue(func() *tree.Tree {
	t, err := btxml.Load(plainFile, "plain.xml", nil)
	if err != nil {
		panic(err)
	}
	return t
})

// advice says how to write a bool or a number.
func (r reader) advice(typ reflect.Type) error {
	const mostWords = 20
	var advice string
	switch zero, words := reflect.Zero(typ), r.names.words(typ); {
	case len(words) > mostWords:
		return fmt.Errorf("write a name such as %s", words[0])
	case len(words) > 0:
		return fmt.Errorf("write one of %s", strings.Join(words, ", "))
	case zero.CanInt() && typ.Bits() < 64:
		most := int64(1) << (typ.Bits() - 1)
		advice = fmt.Sprintf("write a whole number from %d to %d", -most, most-1)
	case zero.CanUint() && typ.Bits() < 64:
		advice = fmt.Sprintf("write a whole number from 0 to %d", int64(1)<<typ.Bits()-1)
	case zero.CanInt():
		advice = "write a whole number"
	case zero.CanUint():
		advice = "write a whole number that is not negative"
	case zero.CanFloat():
		advice = "write a number, such as 1.5"
	default:
		advice = "write true or false"
	}
	if typ.PkgPath() != "" {
		advice += ", or the value as a tree file has it"
	}
	return errors.New(advice)
}
