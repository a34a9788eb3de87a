//go:build !release

package nodes

import (
	"log/slog"
	"math"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// unreleasedRows are those of the nodes that the release lacks.
func unreleasedRows() []row {
	plenty, none := tree.NewPool[int]("plenty", math.MaxInt32), tree.NewPool[int]("none", 0)
	key, keys, timer := tree.Const(0), tree.Const([]int{0}), tree.NewCooldown("own")
	look := func(*tree.Context, time.Duration) {}
	isAny := func(*tree.Context, int) bool { return true }
	return []row{
		parent("`Claim`", func(n tree.Node) tree.Node { return tree.Claim(plenty, key, n) }),
		{"`Claim`, waiting", counting(0, tree.Claim(none, key, unreached)), nil},
		parent("`TryClaim`", func(n tree.Node) tree.Node { return tree.TryClaim(plenty, key, n) }),
		{"`TryClaim`, refusing", nil, elseLeaf(tree.TryClaim(none, key, unreached))},
		parent("`ClaimAny` of one key", func(n tree.Node) tree.Node { return tree.ClaimAny(plenty, keys, own, n) }),
		parent("`StateMachine` with a `When`", func(n tree.Node) tree.Node {
			return tree.StateMachine(tree.State("only", n, tree.When(no, "only")))
		}),
		parent("`StateMachineWith` `Resume` and `Into`", func(n tree.Node) tree.Node {
			return tree.StateMachineWith(tree.MachineOptions{Resume: true, Into: tree.NewVar("state", "")}, tree.State("only", n))
		}),
		parent("`Uninterruptible`", tree.Uninterruptible),
		parent("`ForEach` of one element", func(n tree.Node) tree.Node { return tree.ForEach(keys, own, n) }),
		parent("`NamedCooldown`", func(n tree.Node) tree.Node { return tree.NamedCooldown(timer, time.Millisecond, n) }),
		{"`NamedCooldown`, cooling", nil, elseLeaf(tree.NamedCooldown(timer, long, succeeds))},
		{"`NamedCooldown` of a group, cooling", nil, elseLeaf(tree.NamedCooldown(tree.NewGroupCooldown("squad"), long, succeeds))},
		parent("`StaggeredService`, between calls", func(n tree.Node) tree.Node { return tree.StaggeredService("Rare", long, look, n) }),
		{"`StaggeredService`, called in each tick", counting(1, tree.StaggeredService("Busy", 0, look, runs)), nil},
		{"`Log`, with its level off", nil, thenLeaf(tree.Log(slog.LevelDebug, "unwritten"))},
		leaf("`Send` to itself, `KeepLatest`", func(s tree.Status) tree.Node { return sender(s).Uses(ping.KeepLatest()) }),
		{"`Send`, and `WaitForEventIf`", nil, counting(1, tree.Sequence(tree.WaitForEventIf(ping, isAny), sender(tree.Success)))},
	}
}
