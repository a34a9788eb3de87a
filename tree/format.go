package tree

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yohamta/donburi"
)

// How much of a value Format shows.
const (
	formatDepth    = 4
	formatElements = 8
	formatRunes    = 60
)

// Format returns a value from a [Snapshot] as one short line. Unlike fmt, it reads
// times and entities in unexported fields too, abridges what is long or deep, and
// follows no pointer.
func Format(value any) string { return format(reflect.ValueOf(value), 0) }

func format(v reflect.Value, depth int) string {
	switch {
	case !v.IsValid():
		return "nil"
	case v.Type() == reflect.TypeFor[Time]() && v.Int() == int64(Never):
		return Never.String()
	case v.Type() == reflect.TypeFor[Time]() || v.Type() == reflect.TypeFor[time.Duration]():
		return formatDuration(time.Duration(v.Int()))
	case v.Type() == reflect.TypeFor[donburi.Entity]():
		if v.IsZero() {
			return "nobody"
		}
		return fmt.Sprintf("#%d", donburi.Entity(v.Uint()).Id())
	case v.Kind() == reflect.Interface:
		return format(v.Elem(), depth)
	case v.Kind() != reflect.Pointer && v.CanInterface() && v.Type().Implements(reflect.TypeFor[fmt.Stringer]()):
		return abridge(strings.Join(strings.Fields(fmt.Sprint(v)), " "))
	}
	switch v.Kind() {
	case reflect.Struct, reflect.Array, reflect.Slice, reflect.Map:
		return formatParts(v, depth)
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan, reflect.Func:
		if v.IsNil() {
			return "nil"
		}
		return v.Type().String()
	case reflect.Float32, reflect.Float64:
		return strconv.FormatFloat(v.Float(), 'g', 5, v.Type().Bits())
	case reflect.String:
		return strconv.Quote(abridge(v.String()))
	default:
		return fmt.Sprint(v)
	}
}

func formatDuration(d time.Duration) string {
	if d.Abs() > time.Millisecond {
		d = d.Round(time.Millisecond)
	}
	return d.String()
}

func abridge(text string) string {
	if start := fmt.Sprintf("%.*s", formatRunes, text); start != text {
		return start + "..."
	}
	return text
}

func formatParts(v reflect.Value, depth int) string {
	if depth == formatDepth {
		return "..."
	}
	var parts []string
	brackets := "{}"
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, v.Type().Field(i).Name+": "+format(v.Field(i), depth+1))
		}
	case reflect.Map:
		for key, element := range v.Seq2() {
			parts = append(parts, format(key, depth+1)+": "+format(element, depth+1))
		}
		slices.Sort(parts)
		parts = parts[:min(len(parts), formatElements)]
	default:
		brackets = "[]"
		for i := range min(v.Len(), formatElements) {
			parts = append(parts, format(v.Index(i), depth+1))
		}
	}
	if v.Kind() != reflect.Struct && v.Len() > formatElements {
		parts = append(parts, fmt.Sprintf("and %d more", v.Len()-formatElements))
	}
	return brackets[:1] + strings.Join(parts, ", ") + brackets[1:]
}
