package codec_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

type moment int64

var codecs = codec.Set{Time: reflect.TypeFor[moment]()}

func write[T any](value T) ([]byte, error) {
	var w codec.Writer
	codecs.For(reflect.TypeFor[T]()).Write(&w, unsafe.Pointer(&value))
	return w.Buf, w.Err
}

func read[T any](data []byte) (value T, err error) {
	r := codec.Reader{Buf: data, Time: func(t int64) int64 { return t }, Entity: func(e donburi.Entity) donburi.Entity { return e }}
	codecs.For(reflect.TypeFor[T]()).Read(&r, unsafe.Pointer(&value))
	r.End(nil)
	return value, r.Err
}

// check checks a value's signature and bytes, that it comes back, and that no
// part of its bytes will do.
func check[T any](t *testing.T, value T, signature, bytes string) {
	t.Helper()
	data, err := write(value)
	if got := codecs.For(reflect.TypeFor[T]()).Signature; err != nil || got != signature || hex.EncodeToString(data) != bytes {
		t.Errorf("%T is %s %x (%v), want %s %s", value, got, data, err, signature, bytes)
	}
	if got, err := read[T](data); err != nil || !reflect.DeepEqual(got, value) {
		t.Errorf("%#v came back as %#v, %v", value, got, err)
	}
	for n := range data {
		if _, err := read[T](data[:n]); !errors.Is(err, codec.ErrDamaged) {
			t.Errorf("%d bytes of a %T gave %v", n, value, err)
		}
	}
}

type nest []nest

func TestValuesHaveTheirDocumentedForm(t *testing.T) {
	check(t, true, "bool", "01")
	check(t, byte(200), "uint8", "c8")
	check(t, int8(-128), "int8", "ff01")
	check(t, int16(1), "int16", "02")
	check(t, int32(-1), "int32", "01")
	check(t, int64(math.MinInt64), "int64", "ffffffffffffffffff01")
	check(t, 64, "int", "8001")
	check(t, uint(300), "uint", "ac02")
	check(t, uint16(1), "uint16", "01")
	check(t, uint32(2), "uint32", "02")
	check(t, uint64(math.MaxUint64), "uint64", "ffffffffffffffffff01")
	check(t, uintptr(3), "uintptr", "03")
	check(t, float32(1), "float32", "0000803f")
	check(t, -2.0, "float64", "00000000000000c0")
	check(t, complex64(1i), "complex64", "000000000000803f")
	check(t, 1i, "complex128", "0000000000000000000000000000f03f")
	check(t, "é", "string", "02c3a9")
	check(t, time.Duration(1), "int64", "02")
	check(t, moment(1), "time", "02")
	check(t, donburi.Entity(5), "entity", "05")
	check(t, [2]bool{true}, "[2]bool", "0100")
	check(t, []int(nil), "[]int", "00")
	check(t, []int{}, "[]int", "0100")
	check(t, []struct{}{{}, {}}, "[]{}", "01020000")
	check(t, map[string]byte{"b": 1, "a": 2, "c": 0}, "map[string]uint8", "0103016102016201016300")
	check(t, nest{nil, {}}, "[]^1", "0102000100")
	check(t, struct {
		A, _ int
		b    string
		c    func() `bt:"-"`
	}{A: 1, b: "x"}, "{A int; b string}", "020178")
}

func TestFloatsKeepTheirBits(t *testing.T) {
	for _, bits := range []uint64{1 << 63, 0x7ff8000000000123} {
		data, _ := write(math.Float64frombits(bits))
		if got, err := read[float64](data); err != nil || math.Float64bits(got) != bits {
			t.Errorf("%x came back as %x, %v", bits, math.Float64bits(got), err)
		}
	}
}

// A word marshals itself, unless its text says otherwise.
type word struct{ text string }

func (w word) MarshalBinary() ([]byte, error) {
	if w.text == "fail" {
		return nil, errors.New("failed")
	}
	return []byte(w.text), nil
}

func (w *word) UnmarshalBinary(data []byte) error {
	if w.text = string(data); w.text == "panic" {
		panic("panicked")
	}
	return nil
}

type (
	inheriting struct {
		word
		n int
	}
	overriding     struct{ word }
	generic[T any] struct{ word }
	oneWay         struct{}
)

func (o *overriding) MarshalBinary() ([]byte, error) { return o.word.MarshalBinary() }
func (g generic[T]) MarshalBinary() ([]byte, error)  { return g.word.MarshalBinary() }
func (oneWay) MarshalBinary() ([]byte, error)        { return nil, nil }

func TestOnlyATypesOwnMarshalBinaryTakesOver(t *testing.T) {
	a := word{"a"}
	check(t, a, "binary word", "0161")
	check(t, []*word{nil, &a}, "[]*binary word", "010200010161")
	check(t, inheriting{a, 1}, "{word binary word; n int}", "016102")
	check(t, struct{ inheriting }{inheriting{a, 1}}, "{inheriting {word binary word; n int}}", "016102")
	check(t, struct{ *word }{&a}, "{word *binary word}", "010161")
	check(t, overriding{a}, "binary overriding", "0161")
	check(t, generic[int]{a}, "binary generic[int]", "0161")
}

func errorOf[T any](_ T, err error) string { return fmt.Sprint(err) }

func TestErrorsNameTheirCause(t *testing.T) {
	loop := nest{nil}
	loop[0] = loop
	for want, got := range map[string]string{
		"the value is a chan int, which cannot be saved":         errorOf(write(make(chan int))),
		"field a[].b is a func()":                                errorOf(write(struct{ a [1]struct{ b func() } }{})),
		"field m[key] is a *int":                                 errorOf(write(struct{ m map[*int]int }{})),
		"field v is a interface {}":                              errorOf(write(struct{ v any }{})),
		"which has MarshalBinary but no UnmarshalBinary":         errorOf(write(oneWay{})),
		"field w: MarshalBinary: failed":                         errorOf(write(struct{ w word }{word{"fail"}})),
		"contains itself, or nests more than 1000 deep":          errorOf(write(loop)),
		"the value: UnmarshalBinary panicked: panicked":          errorOf(read[word]([]byte("\x05panic"))),
		"damaged: a flag is out of range":                        errorOf(read[bool]([]byte{2})),
		"damaged: a number is too large for its type":            errorOf(read[int8]([]byte{0x80, 2})),
		"a number is too large for its type":                     errorOf(read[uint16]([]byte{0x80, 0x80, 4})),
		"damaged: a length runs past the end":                    errorOf(read[[]int]([]byte{1, 0xff, 0xff, 0xff, 0xff, 0x0f})),
		"damaged: a value nests too deeply":                      errorOf(read[nest]([]byte(strings.Repeat("\x01", 5000)))),
		"damaged: a section is longer than its contents":         errorOf(read[bool]([]byte{0, 0})),
		"damaged: it has a value of a type that cannot be saved": errorOf(read[func()](nil)),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSectionsOfAnyLengthComeBack(t *testing.T) {
	for _, n := range []int{0, 125, 126, 127, 128, 1 << 14} {
		var w codec.Writer
		text, section := strings.Repeat("x", n), w.Begin()
		w.Text(text)
		w.End(section)
		w.Word(7)
		r := codec.Reader{Buf: w.Buf}
		rest, got := r.Begin(), r.Text()
		if r.End(rest); got != text || r.Word() != 7 || r.Err != nil {
			t.Errorf("a section of %d bytes came back with %d, %v", n, len(got), r.Err)
		}
	}
}

// FuzzRead checks that whatever can be read can be written and read again.
func FuzzRead(f *testing.F) {
	type value struct {
		n nest
		m map[string][]int16
		w []*word
		a [2]uint32
	}
	seed, _ := write(value{nest{{}}, map[string][]int16{"a": {1}}, []*word{{"w"}}, [2]uint32{1, 300}})
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := read[value](data)
		if err != nil {
			return
		}
		if data, err = write(first); err != nil {
			return // a word may refuse
		}
		if second, err := read[value](data); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%v came back as %v, %v", first, second, err)
		}
	})
}
