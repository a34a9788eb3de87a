package value

import (
	"fmt"
	"math"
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

	// The entries of a map are sorted, so one with more shows only their number.
	formatMapEntries = 100
)

// Format returns a value as one short line. T is the type of game time, whose
// greatest value means never.
func Format[T ~int64](v reflect.Value) string { return format[T](v, 0) }

func format[T ~int64](v reflect.Value, depth int) string {
	switch {
	case !v.IsValid():
		return "nil"
	case v.Type() == reflect.TypeFor[T]() && v.Int() == math.MaxInt64:
		return "never"
	case v.Type() == reflect.TypeFor[T]() || v.Type() == reflect.TypeFor[time.Duration]():
		return formatDuration(time.Duration(v.Int()))
	case v.Type() == reflect.TypeFor[donburi.Entity]():
		if v.IsZero() {
			return "nobody"
		}
		return fmt.Sprintf("#%d", donburi.Entity(v.Uint()).Id())
	case v.Kind() == reflect.Interface:
		return format[T](v.Elem(), depth)
	case v.Kind() != reflect.Pointer && v.CanInterface() && v.Type().Implements(reflect.TypeFor[fmt.Stringer]()):
		return abridge(strings.Join(strings.Fields(fmt.Sprint(v)), " "))
	}
	switch v.Kind() {
	case reflect.Struct, reflect.Array, reflect.Slice, reflect.Map:
		return formatParts[T](v, depth)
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

func formatParts[T ~int64](v reflect.Value, depth int) string {
	if depth == formatDepth {
		return "..."
	}
	var parts []string
	brackets := "{}"
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, v.Type().Field(i).Name+": "+format[T](v.Field(i), depth+1))
		}
	case reflect.Map:
		if v.Len() > formatMapEntries {
			return fmt.Sprintf("{%d entries}", v.Len())
		}
		for key, element := range v.Seq2() {
			parts = append(parts, format[T](key, depth+1)+": "+format[T](element, depth+1))
		}
		slices.Sort(parts)
		parts = parts[:min(len(parts), formatElements)]
	default:
		brackets = "[]"
		for i := range min(v.Len(), formatElements) {
			parts = append(parts, format[T](v.Index(i), depth+1))
		}
	}
	if v.Kind() != reflect.Struct && v.Len() > formatElements {
		parts = append(parts, fmt.Sprintf("and %d more", v.Len()-formatElements))
	}
	return brackets[:1] + strings.Join(parts, ", ") + brackets[1:]
}
