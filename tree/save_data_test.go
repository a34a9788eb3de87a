package tree_test

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// keeping is a leaf that runs for ever with a value as its data, which it shows
// on each tick.
func keeping[T any](value T, show func(T)) tree.Node {
	return tree.Action("Keep", tree.Hooks[T]{
		OnInitialize: func(_ *tree.Context, data *T) { *data = value },
		Update:       func(_ *tree.Context, data *T) tree.Status { show(*data); return tree.Running },
	})
}

// checkCarried checks that a value is as wanted in another world, in each of the
// places where one can be.
func checkCarried[T any](t *testing.T, value, want T) {
	t.Helper()
	var zero T
	var got []T
	own, shared, event := tree.NewVar("own", zero), tree.NewWorldVar("shared", zero), tree.NewEvent[T]("event")
	show := func(v T) { got = append(got, v) }
	root := func(value T) tree.Node {
		return tree.Service("", 0, func(c *tree.Context) {
			show(own.Get(c))
			show(shared.Get(c))
			for v := range event.Received(c) {
				show(v)
			}
		}, keeping(value, show)).Uses(own, shared, event)
	}
	old, s := siteWith(t, root(value)), siteWith(t, root(zero))
	old.Step(ms)
	old.ok(errors.Join(own.Write(old.agents[0], value), shared.Write(old.Everyone(), value)))
	event.Send(old.agents[0], value)
	s.ok(s.restoreAll(old.saveAll()))
	got = nil
	if s.Step(ms); !reflect.DeepEqual(got, []T{want, want, want, want}) {
		t.Errorf("got %v, want four of %v", got, want)
	}
}

// upper saves itself in capitals, and without its channel.
type upper struct {
	text string
	done chan int
}

func (u upper) MarshalBinary() ([]byte, error) { return []byte(strings.ToUpper(u.text)), nil }

func (u *upper) UnmarshalBinary(data []byte) error {
	if u.text = string(data); u.text == "BAD" {
		return errors.New("no good")
	}
	return nil
}

func TestSaveCarriesOrdinaryData(t *testing.T) {
	type branch struct{ twigs []branch }
	type everything struct {
		zooBag
		Ints     [5]int64
		uints    [3]uintptr
		infinite float32
		none     []int
		empty    []int
		noMap    map[int]int
		nested   map[[2]int8]map[string][]byte
		set      map[string]struct{}
		tree     branch
		wait     time.Duration
		status   tree.Status
		address  netip.Addr
	}
	value := everything{
		zooBag: zooBag{true, math.MinInt8, 255, math.MaxUint64, 0.1, math.SmallestNonzeroFloat64, 1i, "\x00\xff", [2]int{1, 2}, []int16{-1}, nil, time.Unix(1, 2).UTC()},
		Ints:   [5]int64{math.MinInt64, -1, 0, 1, math.MaxInt64}, uints: [3]uintptr{0, 128, math.MaxUint32},
		infinite: float32(math.Inf(-1)), none: nil, empty: []int{}, noMap: nil, nested: map[[2]int8]map[string][]byte{{1, -1}: {"": {0}}, {}: nil},
		set: map[string]struct{}{"a": {}}, tree: branch{[]branch{{}, {[]branch{{}}}}},
		wait: time.Hour, status: tree.Skipped, address: netip.AddrFrom4([4]byte{192, 0, 2, 1}),
	}
	checkCarried(t, value, value)
	checkCarried(t, struct{}{}, struct{}{})
	checkCarried(t, strings.Repeat("long", 1<<16), strings.Repeat("long", 1<<16))
	checkCarried(t, [4000]byte{3999: 1}, [4000]byte{3999: 1})
}

func TestSaveLetsATypeTakeOver(t *testing.T) {
	type embedding struct {
		upper
		rest int
	}
	type tagged struct {
		kept int
		left func() `bt:"-"`
	}
	checkCarried(t, upper{"a", make(chan int)}, upper{text: "A"})
	checkCarried(t, []*upper{{text: "a"}, nil}, []*upper{{text: "A"}, nil})
	checkCarried(t, embedding{upper{text: "a"}, 7}, embedding{upper{text: "A"}, 7})
	checkCarried(t, tagged{1, func() {}}, tagged{kept: 1})
}

func TestRestorePassesOnTheErrorOfUnmarshalBinary(t *testing.T) {
	s := siteWith(t, keeping(struct{ name upper }{upper{text: "bad"}}, func(struct{ name upper }) {}))
	s.Step(ms)
	for _, form := range saveForms {
		s.refuses(form, form.save(s), nil, "Keep: field name: UnmarshalBinary: no good")
	}
}

func TestSaveNamesWhatItCannotSave(t *testing.T) {
	type radio struct{ inner struct{ signals chan int } }
	type plan struct{ steps []struct{ do func() } }
	variable, shared, event := tree.NewVar("radio", radio{}), tree.NewWorldVar("tower", radio{}), tree.NewEvent[plan]("plan")
	var live radio
	live.inner.signals = make(chan int)
	for want, meddle := range map[string]func(site){
		"spy/Sequence/Keep[1]: saving its runtime data: field inner.signals is a chan int, which cannot be saved": func(s site) { s.Step(ms) },
		`saving variable "radio": field inner.signals is a chan int`:                                              func(s site) { s.ok(variable.Write(s.agents[0], live)) },
		`saving shared variable "tower": field inner.signals is a chan int`:                                       func(s site) { s.ok(shared.Write(s.agents[0], live)) },
		`saving event "plan": field steps[].do is a func()`:                                                       func(s site) { event.Send(s.agents[0], plan{steps: nil}) },
	} {
		s := siteWith(t, tree.Sequence(tree.AlwaysSuccess(), keeping(live, func(radio) {})), tree.Name("spy"), variable, shared, event)
		s.ok(variable.Write(s.agents[0], radio{}))
		s.ok(s.restoreAll(s.saveAll())) // none of it matters while it is not in use
		meddle(s)
		var file strings.Builder
		if err := s.SaveAll(&file); !strings.Contains(fmt.Sprint(err), want) || file.Len() > 0 {
			t.Errorf("SaveAll wrote %d bytes and gave %v, want %s", file.Len(), err, want)
		}
		if buf, err := s.agents[0].AppendSave([]byte("kept")); !strings.Contains(want, "shared") && (!strings.Contains(fmt.Sprint(err), want) || string(buf) != "kept") {
			t.Errorf("AppendSave gave %q, %v, want %s", buf, err, want)
		}
	}
}

func TestRestoreMovesTimesAndMapsEntities(t *testing.T) {
	type data struct {
		times   []tree.Time
		friends map[donburi.Entity]tree.Time
		self    donburi.Entity
		nobody  donburi.Entity
	}
	const friend, newFriend = donburi.Entity(77 << 32), donburi.Entity(78 << 32)
	var got data
	v, old, s := tree.NewVar("v", data{}), newSite(t, 0, 0), newSite(t, 3, 0)
	shared := tree.MustCompile(tree.Script(func(c *tree.Context) { got = v.Get(c) }), v)
	was, is := old.spawn(shared, 0), s.spawn(shared, 0)
	old.Step(10)
	s.Step(110)
	old.ok(v.Write(was, data{[]tree.Time{0, 5, tree.Never}, map[donburi.Entity]tree.Time{friend: 20}, was.Entity(), donburi.Null}))
	s.ok(s.restore(old.save(), tree.MapEntities(func(donburi.Entity) donburi.Entity { return newFriend })))
	s.Step(1)
	if want := (data{[]tree.Time{0, 105, tree.Never}, map[donburi.Entity]tree.Time{newFriend: 120}, is.Entity(), donburi.Null}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRestoreAtTimeZeroKeepsTheAgeOfAnEvent(t *testing.T) {
	root := tree.EventWithin(zooBell, 2*ms)
	old, s := siteWith(t, root), siteWith(t, root)
	zooBell.Send(old.agents[0], struct{}{})
	old.Step(time.Second)
	s.ok(s.restore(old.save()))
	s.same(s.run(3, ms), "> S\n> S\n> F\n")
}
