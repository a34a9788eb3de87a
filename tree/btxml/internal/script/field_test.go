package script_test

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

type (
	Gear   struct{ Armor int32 }
	ranked struct{ Rank, HP uint8 }

	foe struct {
		ranked
		*Gear
		IsAlive  flag
		Tiny     int8
		Small    uint16
		MaxSpeed float32
		HP       int
		ID, Id   int //nolint:revive // two fields with one snake_case
		Huge     uint64
		Mood     mood
		Name     label
		Rest     time.Duration
		Pos      struct{ X, Y float64 }
		Home     point
		Leader   *foe
		secret   int
	}
)

func sampleFoe() foe {
	f := foe{
		ranked: ranked{2, 1}, Gear: &Gear{5}, IsAlive: true, Tiny: -3, Small: math.MaxUint16, MaxSpeed: 0.25, HP: 30, ID: 1, Id: 2,
		Huge: math.MaxUint64, Mood: 2, Name: "orc", Rest: 1500 * time.Microsecond, Leader: &foe{HP: 90, Home: point{5, 6}}, secret: 1,
	}
	f.Pos.X, f.Pos.Y, f.Leader.Pos.X = 1.5, 2, 4
	return f
}

func sensor[T any](value T) script.Symbol {
	return script.Accessor(func(*tree.Context) T { return value }, nil)
}

func TestFieldsAndFunctionsDoNotAllocate(t *testing.T) {
	b := newBoard()
	b.symbols["seen"] = sensor(sampleFoe())
	variables := []tree.Declaration{variable(b, "foe", sampleFoe()), variable(b, "goal", point{}), variable(b, "label", label(""))}
	test, err := mustParse(t, `goal = seen.leader.home; label = foe.name;
		goal = flipped(goal); twice(foe.hp) > 1 && ready('roar') && seen.is_alive && clamp(foe.pos.x, min(seen.tiny, foe.armor), max(abs(foe.leader.hp), seen.rest)) == 1.5`).Condition(b, place)
	if err != nil {
		t.Fatal(err)
	}
	err = tick(t, func(c *tree.Context) {
		if allocations := testing.AllocsPerRun(100, func() { test(c) }); allocations != 0 || !test(c) {
			t.Errorf("%v allocations a run, and the answer %v", allocations, test(c))
		}
	}, variables...)
	if err != nil {
		t.Error(err)
	}
}

func TestOnlyWhatVariablesHoldLetsAnAgentSleep(t *testing.T) {
	b := newBoard()
	b.symbols["seen"] = sensor(sampleFoe())
	variable(b, "foe", sampleFoe())
	variableTest := reflect.ValueOf(tree.VariableTest(func(*tree.Context) bool { return true })).Pointer()
	for code, want := range map[string]bool{
		"foe.pos.x > abs(foe.hp)": true, "foe.leader.hp": false, "foe.armor": false, "abs(seen.hp)": false, "!ready('roar')": false,
		"twice(foe.hp) > 1": false,
	} {
		test, err := mustParse(t, code).Condition(b, place)
		if err != nil || (reflect.ValueOf(test).Pointer() == variableTest) != want {
			t.Errorf("%s: %v; want it to count as a test of variables: %v", code, err, want)
		}
	}
}
