package workbench

import (
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

type point struct{ X, Y float64 }

func TestEditedValuesReadBackWhole(t *testing.T) {
	agent := newGame(t, Options{}, systems.Config{}, brain, 1).agents[0]
	for _, value := range []any{
		true, int8(-3), uint64(math.MaxUint64), 0.1 + 0.7, float32(0.1), math.Inf(1), " \"a\" <b>\n", 1500 * time.Microsecond, tree.Never, tree.Time(7),
		agent.Entity(), donburi.Null, tree.Success, []point{{1, 2}}, map[string]int{"a": 1}, netip.MustParseAddr("::1"), struct{}{},
	} {
		text, err := editable(value)
		must(t, err)
		if back, err := parseLike(value, text.Text, agent); err != nil || !reflect.DeepEqual(back, value) {
			t.Errorf("%#v is %q, and then %#v, %v", value, text.Text, back, err)
		}
	}
	for _, test := range []struct {
		like       any
		text, want string
	}{
		{int8(0), "300", `cannot read "300" as int8`},
		{0, "1 2", "there is more after the value"},
		{0, "", "cannot read"},
		{0, "null", "cannot read"},
		{point{}, `{"Z": 1}`, `unknown field "Z"`},
		{time.Second, "5", "missing unit"},
		{donburi.Null, "#99", "no such entity"},
		{struct{ a int }{}, "{}", "its hidden field a"},
		{[]*point{}, "[]", "the *workbench.point in it"},
		{nil, "1", "nil interface"},
	} {
		_, err := parseLike(test.like, test.text, agent)
		has(t, test.text, fmt.Sprint(err), test.want)
	}
}
