package tree_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// converts checks that a value becomes another as runtime data, an agent's variable, a shared one
// and a payload, live and from a save. If it is to be lost instead, reason says why.
func converts[Old, New any](t *testing.T, value Old, want New, reason string) {
	t.Helper()
	convertsWithout(t, value, want, reason, "(none)")
}

// convertsWithout is converts for a value of which the fields named in dropped are lost.
func convertsWithout[Old, New any](t *testing.T, value Old, want New, reason, dropped string) {
	t.Helper()
	for _, live := range []bool{true, false} {
		t.Run(fmt.Sprintf("%T to %T, live %v", value, want, live), func(t *testing.T) {
			var got []New
			old, patched := storing(value, new([]Old)), storing(*new(New), &got)
			s := newSite(t, 0, 1<<18)
			a := s.spawn(old, 0)
			s.run(1, ms)
			tree.NewEvent[Old]("event").Send(a, value)
			if live {
				s.ok(s.Migrate(old, patched))
			} else {
				data := s.saveAll()
				s.role(0).Tree = patched
				s.ok(s.restoreAll(data, tree.Migrate()))
			}
			s.run(1, ms)
			isDropped := func(loss string) bool { return strings.HasPrefix(loss, "field of") && strings.HasSuffix(loss, dropped) }
			if dropped != "(none)" && (len(s.losses) != 4 || strings.Count(fmt.Sprint(tree.Diff(old, patched)), dropped) != 4) {
				t.Errorf("got the losses %q, and %q from Diff; want four of each", s.losses, tree.Diff(old, patched))
			}
			if reason == "" && (len(slices.DeleteFunc(s.losses, isDropped)) > 0 || !reflect.DeepEqual(got, []New{want, want, want, want})) {
				t.Errorf("got %+v and the losses %q, want four of %+v", got, s.losses, want)
			}
			if reason != "" && (len(s.losses) != 4 || strings.Count(strings.Join(s.losses, "\n"), reason) != 4 || !reflect.DeepEqual(got, make([]New, 3))) {
				t.Errorf("got %+v and the losses %q, want three zeros and four with %q", got, s.losses, reason)
			}
			if risks := tree.Diff(old, patched); reason != "" && !strings.Contains(reason, "Upgrade") && len(risks) != 4 {
				t.Errorf("Diff gives %q, want four risks", risks)
			}
			s.closeClean()
		})
	}
}

// storing returns a tree that stores a value everywhere when it starts, and lists what it finds on each tick.
func storing[T any](value T, found *[]T) *tree.Tree {
	own, shared, event := tree.NewVar("own", *new(T)), tree.NewGroupVar("shared", *new(T)), tree.NewEvent[T]("event")
	return tree.MustCompile(tree.Action("Keep", tree.Hooks[T]{
		OnInitialize: func(c *tree.Context, data *T) {
			*data = value
			own.Set(c, value)
			shared.Set(c, value)
		},
		Update: func(c *tree.Context, data *T) tree.Status {
			*found = append(*found, *data, own.Get(c), shared.Get(c))
			for payload := range event.Received(c) {
				*found = append(*found, payload)
			}
			return tree.Running
		},
	}), own, shared, event)
}

func TestADroppedFieldIsALossOnlyIfSomePartOfItHeldAValue(t *testing.T) {
	type bag struct {
		items [2][]int
		born  time.Time
		cache int `bt:"-"`
	}
	type before struct {
		gold int
		bag  bag
	}
	type after struct{ gold int }
	for _, empty := range []bag{{}, {items: [2][]int{1: {}}}, {cache: 1}} {
		for _, live := range []bool{true, false} {
			s, old, patched := newSite(t, 0, 1<<18), storing(before{1, empty}, new([]before)), storing(after{}, new([]after))
			s.spawn(old, 0)
			if s.run(1, ms); live {
				s.ok(s.Migrate(old, patched))
			} else {
				data := s.saveAll()
				s.role(0).Tree = patched
				s.ok(s.restoreAll(data))
			}
			s.same(strings.Join(s.losses, "; "), "")
		}
	}
	convertsWithout(t, before{1, bag{items: [2][]int{1: {0}}}}, after{1}, "", "bag is gone")
	convertsWithout(t, before{1, bag{born: time.Unix(5, 0).UTC()}}, after{1}, "", "bag is gone")
}

func TestDataGoesByFieldName(t *testing.T) {
	type point struct{ X, Y int }
	type wider struct{ Z, Y float64 }
	type before struct {
		steps   int16
		dropped []map[string]point
		until   tree.Time
		target  donburi.Entity
		path    []point
		seen    map[uint8]point
		marks   [2]struct{}
		born    time.Time
	}
	type after struct {
		added  string
		seen   map[int]wider
		target donburi.Entity
		path   [3]wider
		until  tree.Time
		steps  uint64
		marks  []struct{ count int }
		born   time.Time
	}
	born := time.Unix(5, 0).UTC()
	convertsWithout(t,
		before{7, []map[string]point{{"a": {1, 2}}, nil}, 99, 5, []point{{1, 2}, {3, 4}}, map[uint8]point{200: {5, 6}}, [2]struct{}{}, born},
		after{"", map[int]wider{200: {0, 6}}, 5, [3]wider{{0, 2}, {0, 4}}, 99, 7, make([]struct{ count int }, 2), born}, "", "dropped, path[].X and seen[].X are gone")

	type oldTwig struct {
		size  int8
		twigs []oldTwig
	}
	type twig struct {
		twigs  []twig
		size   int
		Leaves bool
	}
	converts(t, oldTwig{1, []oldTwig{{2, []oldTwig{}}, {3, nil}}}, twig{size: 1, twigs: []twig{{size: 2, twigs: []twig{}}, {size: 3}}}, "")

	converts(t, struct{ name string }{"a"}, struct{ name int }{}, "field name had the type string, and has int")
	converts(t, struct{ at tree.Time }{1}, struct{ at int64 }{}, "field at had the type time, and has int64")
	converts(t, []int{1, 2, 3}, [2]int{}, "room for only 2 elements")
}

func TestANumberConvertsIfItFits(t *testing.T) {
	converts(t, int64(-128), int8(-128), "")
	converts(t, uint8(255), int16(255), "")
	converts(t, int64(math.MinInt64), -0x1p63, "")
	converts(t, -0x1p63, int64(math.MinInt64), "")
	converts(t, float32(3), uint8(3), "")
	converts(t, 0.1, float32(0.1), "")
	converts(t, math.Inf(1), float32(math.Inf(1)), "")

	converts(t, 128, int8(0), "the value is 128, which does not fit in int8")
	converts(t, -1, uint64(0), "does not fit")
	converts(t, uint64(1<<63), int64(0), "does not fit")
	converts(t, 2.5, 0, "does not fit")
	converts(t, math.NaN(), 0, "does not fit")
	converts(t, 1e300, float32(0), "does not fit")
	converts(t, 1<<24+1, float32(0), "does not fit")
}

// A route once kept its waypoint as text.
type route struct {
	laps     int
	waypoint int
}

func (r *route) Upgrade(old tree.OldValue) error {
	was, err := tree.ReadOld[struct{ waypoint string }](old)
	if was.waypoint == "panic" {
		panic(old.Shape())
	}
	r.waypoint, _ = strconv.Atoi(was.waypoint)
	if _, again := tree.ReadOld[route](old); again == nil || r.waypoint == 0 {
		return errors.New("no such waypoint")
	}
	return err
}

func TestATypeConvertsItsOwnOlderForm(t *testing.T) {
	type oldRoute struct {
		waypoint string
		laps     int8
	}
	converts(t, oldRoute{"12", 3}, route{3, 12}, "")
	converts(t, struct{ routes []oldRoute }{[]oldRoute{{"1", 2}}}, struct{ routes []route }{[]route{{2, 1}}}, "")
	converts(t, route{1, 2}, route{1, 2}, "")
	converts(t, oldRoute{"home", 3}, route{}, "Upgrade: no such waypoint")
	converts(t, oldRoute{"panic", 3}, route{}, "Upgrade panicked: {waypoint string; laps int8}")

	type embedding struct { // whose promoted Upgrade is only for that field
		route
		Extra int
	}
	converts(t, struct{ route oldRoute }{oldRoute{"4", 5}}, embedding{route: route{5, 4}}, "")
}

func TestLiveDataNeedNotBeSavable(t *testing.T) {
	type before struct {
		signals chan int
		cache   *int `bt:"-"`
		gone    func()
		count   int8
	}
	type after struct {
		count   int
		cache   *int `bt:"-"`
		signals chan int
	}
	var got []after
	value := before{make(chan int), new(int), func() {}, 3}
	old, s := storing(value, new([]before)), newSite(t, 0, 1<<18)
	s.spawn(old, 0)
	s.run(1, ms)
	s.ok(s.Migrate(old, storing(after{}, &got)))
	s.run(1, ms)
	if want := (after{3, value.cache, value.signals}); len(got) != 3 || got[0] != want || got[1] != want || got[2] != want {
		t.Errorf("got %v, want three of %v", got, want)
	}
}

func TestVariablesFollowTheirSubTree(t *testing.T) {
	count := tree.NewVar("count", 0)
	counter := func(id string, step int) tree.Node {
		return tree.SubTree("counter", tree.Do(id, func(c *tree.Context) tree.Status {
			count.Set(c, count.Get(c)+step)
			stageOf(c).log(fmt.Sprint(id, count.Get(c)))
			return tree.Success
		}), count)
	}
	patchCase{
		name: "swapped", old: tree.Sequence(counter("a", 1), counter("b", 10), counter("c", 100)), new: tree.Sequence(counter("b", 10), counter("a", 1).Named("renamed")),
		after: lines("b20 a2 > S"), losses: lines(`variable "counter#3/count": it is gone`),
	}.check(t)
}
