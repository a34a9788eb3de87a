package valuetext_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin/internal/valuetext"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

type (
	point struct{ X, Y float64 }
	gait  int    // an enum of the tree's files
	coat  string // a type that the files read by a function
	mood  uint8
	level int
	gold  int32
	share float64
	side  int
	Place struct{ Room int }
	thief struct {
		Place
		Name     string `json:"alias"`
		MaxSpeed float32
		At       point
		Route    []point
		Loot     map[string]int
	}
	nest []nest
)

func (m mood) String() string  { return [...]string{"calm", "very angry", "afraid"}[m] }
func (l level) String() string { return fmt.Sprint(int(l) + 1) }
func (g gold) String() string  { return fmt.Sprintf("%d gold", int(g)) }
func (s share) String() string { return fmt.Sprintf("%.0f%%", float64(s)*100) }

func (s side) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "side, %d", int(s)), nil }

func (s *side) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscanf(string(text), "side, %d", (*int)(s)); err != nil {
		return errors.New("that is no side")
	}
	return nil
}

// A game has three entities and a tree file.
type game struct {
	world    donburi.World
	entities []donburi.Entity
	trees    []*tree.Tree
}

func newGame(t *testing.T) game {
	t.Helper()
	r := btxml.NewRegistry()
	btxml.Enum(r, "Gait", map[string]gait{"STROLL": 0, "RUN": 1})
	btxml.Type(r, "Coat", func(text string) (coat, error) {
		if text != "GREY" {
			return "", errors.New("that is no coat")
		}
		return "#888", nil
	})
	btxml.Type(r, "Point", func(text string) (p point, err error) {
		_, err = fmt.Sscanf(text, "%g;%g", &p.X, &p.Y)
		return p, err
	})
	loaded, err := btxml.Load(fstest.MapFS{"a.xml": {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="A"><AlwaysSuccess/></BehaviorTree></root>`)}}, "a.xml", r)
	if err != nil {
		t.Fatal(err)
	}
	world := donburi.NewWorld()
	return game{world, world.CreateMany(3, donburi.NewTag()), []*tree.Tree{loaded}}
}

func (g game) read(old any, text string) (any, error) {
	return valuetext.Read(old, text, g.world, g.trees)
}

// A maker makes random types and values. With isShort, tree.Format rounds and abridges none of the values.
type maker struct {
	*rand.Rand
	game
	isShort bool
}

var (
	keys = []any{
		false, 0, int8(0), uint16(0), int64(0), uint64(0), "", coat(""), gait(0), mood(0), level(0), gold(0), side(0), image.Point{},
		time.Duration(0), tree.Time(0), tree.Success, donburi.Null, netip.Addr{},
	}
	leaves = append([]any{0.0, float32(0), point{}, struct{}{}}, keys...)
)

func pick[T any](m maker, all ...T) T { return all[m.IntN(len(all))] }

func (m maker) typ(depth int) reflect.Type {
	switch choice := m.IntN(6); {
	case depth == 0 || choice > 3:
		return reflect.TypeOf(pick(m, leaves...))
	case choice == 0:
		return reflect.SliceOf(m.typ(depth - 1))
	case choice == 1:
		return reflect.ArrayOf(m.IntN(3), m.typ(depth-1))
	case choice == 2:
		return reflect.MapOf(reflect.TypeOf(pick(m, keys...)), m.typ(depth-1))
	}
	return reflect.StructOf([]reflect.StructField{{Name: "A", Type: m.typ(depth - 1)}, {Name: "Ärger", Type: m.typ(depth - 1)}})
}

func (m maker) value(typ reflect.Type) reflect.Value {
	v := reflect.New(typ).Elem()
	if special := m.special(v.Interface()); special != nil {
		return reflect.ValueOf(special).Convert(typ)
	}
	switch typ.Kind() {
	case reflect.Bool:
		v.SetBool(m.IntN(2) == 0)
	case reflect.String:
		for range m.IntN(6) {
			v.SetString(v.String() + pick(m, "a", "é", " ", `"`, "'", `\`, "\n", "\xff", ",", ";", ": ", "=", "{", "]", "(", "nil", "1"))
		}
	case reflect.Slice:
		n := m.IntN(4)
		v.Set(reflect.MakeSlice(typ, n, n))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			v.Index(i).Set(m.value(typ.Elem()))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(typ))
		for range m.IntN(4) {
			v.SetMapIndex(m.value(typ.Key()), m.value(typ.Elem()))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			v.Field(i).Set(m.value(typ.Field(i).Type))
		}
	default:
		return reflect.ValueOf(m.Int64() >> m.IntN(64) * pick[int64](m, 1, -1)).Convert(typ)
	}
	return v
}

// special returns a value for a type of which not every value will do, or else nil.
func (m maker) special(zero any) any {
	switch zero.(type) {
	case float32, float64:
		if m.isShort {
			return pick(m, float64(m.IntN(2000)-1000)/4, math.Inf(-1))
		}
		return m.NormFloat64() * math.Pow10(m.IntN(40)-20)
	case time.Duration, tree.Time:
		if m.isShort {
			return time.Duration(m.IntN(1e7)-1e3) * time.Millisecond
		}
		return pick(m, m.Int64(), int64(tree.Never))
	case mood, tree.Status:
		return m.IntN(3)
	case level:
		return m.IntN(200)
	case donburi.Entity:
		return pick(m, donburi.Null, pick(m, m.entities...))
	case netip.Addr:
		return netip.MustParseAddr(pick(m, "::1", "10.0.0.1", "1:2::3"))
	}
	return nil
}

func TestWhatIsShownOrWrittenCanBeTypedBack(t *testing.T) {
	g := newGame(t)
	for seed := range uint64(2000) {
		m := maker{rand.New(rand.NewPCG(seed, 0)), g, seed%2 == 0}
		if seed%3 == 0 {
			m.trees = nil
		}
		typ := m.typ(3)
		old, want := m.value(typ).Interface(), m.value(typ).Interface()
		before := fmt.Sprintf("%#v", old)
		text, err := valuetext.Write(want)
		if m.isShort {
			text = tree.Format(want)
		}
		if err != nil || strings.Contains(text, "\n") {
			t.Fatalf("seed %d: %#v is written as %q, %v", seed, want, text, err)
		}
		if got, err := m.read(old, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %s\nreads as %#v, %v\nwant     %#v", seed, text, got, err, want)
		}
		if cut := m.IntN(len(text) + 1); cut < len(text) {
			_, _ = m.read(old, text[:cut]+text[cut+1:]) // a slip may be refused, but must not panic
		}
		if after := fmt.Sprintf("%#v", old); after != before {
			t.Fatalf("seed %d: reading %s has changed %s to %s", seed, text, before, after)
		}
	}
}

func TestOtherWaysOfWriting(t *testing.T) {
	g := newGame(t)
	robin := thief{Place{3}, "Robin", 2, point{1, 2}, []point{{3, 4}}, map[string]int{"gems": 1}}
	asJSON, _ := json.Marshal(robin)
	gone := g.entities[2]
	g.world.Remove(gone)
	g.world.Create(donburi.NewTag())
	for _, test := range []struct {
		old  any
		text string
		want any
	}{
		{point{1, 2}, `{"X":5}`, point{5, 2}},
		{point{1, 2}, `{y: 5}`, point{1, 5}},
		{point{1, 2}, `Y: 5`, point{1, 5}},
		{point{1, 2}, `X=3 Y=4`, point{3, 4}},
		{point{1, 2}, `X = 3, Y = 4`, point{3, 4}},
		{point{1, 2}, `3;4`, point{3, 4}},
		{[]point{{1, 2}, {3, 4}}, `[{X: 5}]`, []point{{5, 2}}},
		{map[string]point{"a": {1, 2}, "b": {}}, `{a: {X: 5}}`, map[string]point{"a": {5, 2}}},
		{thief{}, string(asJSON), robin},
		{thief{At: point{1, 2}}, `{at: {x: 5}, max_speed: 0.5f, Name: it's me}`, thief{Name: "it's me", MaxSpeed: 0.5, At: point{5, 2}}},
		{0, " 2.0 ", 2},
		{0, "0x10", 16},
		{false, "1", true},
		{time.Second, "250", 250 * time.Millisecond},
		{tree.Success, "FAILURE", tree.Failure},
		{gait(0), "RUN", gait(1)},
		{coat(""), "GREY", coat("#888")},
		{[]gait{}, "RUN; STROLL;", []gait{1, 0}},
		{[]mood{}, "afraid; very angry", []mood{2, 1}},
		{[]int{1}, "", []int{}},
		{[]int{1}, "null", []int(nil)},
		{"", " as it is ", " as it is "},
		{"", "'a script'", "a script"},
		{image.Point{}, "(3, 4)", image.Pt(3, 4)},
		{share(0.504), "50%", share(0.504)},
		{gone, tree.Format(gone), gone},
	} {
		if got, err := g.read(test.old, test.text); err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s reads as %#v, %v; want %#v", test.text, got, err, test.want)
		}
	}
}

func TestABadValueGetsPlainWords(t *testing.T) {
	g := newGame(t)
	for _, test := range []struct {
		old        any
		text, want string
	}{
		{int8(0), "300", `cannot read "300" as int8: write a whole number from -128 to 127`},
		{uint8(0), "-1", "write a whole number from 0 to 255"},
		{0, "1 2", "write a whole number"},
		{0, "", "write a whole number"},
		{0.0, "null", "write a number, such as 1.5"},
		{false, "yes", "write true or false"},
		{time.Second, "soon", "write a time with its unit"},
		{mood(0), "glad", "write one of calm, very angry, afraid"},
		{gait(0), "FLY", "or the value as a tree file has it"},
		{coat(""), "GRAY", "write it as a tree file has it"},
		{side(0), "left", "that is no side"},
		{donburi.Null, "#99", "the world has no entity #99"},
		{donburi.Null, "lamb", "write an entity as #12"},
		{point{}, `{"Z": 1}`, `it has no field "Z", only X, Y`},
		{point{}, `{X: 1`, "a bracket or a quote is not closed"},
		{point{}, `{X: 1} 2`, "there is more after the value"},
		{point{}, `5`, "write each field with its name, as in {X: 0}"},
		{point{}, ``, "write the fields to change"},
		{thief{}, `{Route: [{}, {Y: far}]}`, "in Route, in element 2, in Y, write a number"},
		{map[int]int{}, `{a: 1}`, "for the key a, write a whole number"},
		{map[int]int{}, `{1}`, "write each entry as key: value"},
		{[2]int{}, `[1]`, "write 2 elements, not 1"},
		{[]string{}, `["a", and 3 more]`, `"and 3 more" stands for parts that are not shown`},
		{nest{}, strings.Repeat("[", 1000) + strings.Repeat("]", 1000), "it is nested too deeply"},
		{struct{ a int }{}, "{}", "its hidden field a"},
		{map[*point]int{}, "{}", "the *valuetext_test.point in it"},
		{nil, "1", "nil interface"},
	} {
		if got, err := g.read(test.old, test.text); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%.40s reads as %v, %v; want %q", test.text, got, err, test.want)
		}
	}
}
