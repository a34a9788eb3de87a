package explain

import (
	"reflect"

	"github.com/yohamta/donburi"
)

// How much of a value tree.Format shows.
const (
	shownDepth      = 4
	shownElements   = 8
	shownMapEntries = 100
)

// EntitiesIn returns the entities that tree.Format can show of a value, where it gives only their ids.
func EntitiesIn(value any) []donburi.Entity { return appendEntities(nil, reflect.ValueOf(value), 0) }

func appendEntities(to []donburi.Entity, v reflect.Value, depth int) []donburi.Entity {
	switch kind := v.Kind(); {
	case kind == reflect.Interface:
		return appendEntities(to, v.Elem(), depth)
	case kind == reflect.Uint64 && v.Type() == reflect.TypeFor[donburi.Entity]() && !v.IsZero():
		return append(to, donburi.Entity(v.Uint()))
	case depth == shownDepth:
	case kind == reflect.Struct:
		for i := range v.NumField() {
			to = appendEntities(to, v.Field(i), depth+1)
		}
	case kind == reflect.Array || kind == reflect.Slice:
		for i := range min(v.Len(), shownElements) {
			to = appendEntities(to, v.Index(i), depth+1)
		}
	case kind == reflect.Map && v.Len() <= shownMapEntries:
		for key, element := range v.Seq2() {
			to = appendEntities(appendEntities(to, key, depth+1), element, depth+1)
		}
	}
	return to
}
