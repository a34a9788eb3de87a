package tree

import (
	"fmt"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A forEachRun is the runtime data of a ForEach.
type forEachRun struct{ index, count int }

// ForEach runs child once for each element of a slice, with that in item, as a [Sequence] runs its
// children: as many in one tick as it can. It fails as soon as child does, and succeeds after the
// last element, or at once for none. A skipped child moves it on.
//
// It reads the slice again for each element, and copies only that element. It stops early if that has become
// shorter, and ignores what is added after its start.
func ForEach[T any, P Param[[]T]](items P, item Var[T], child Node) Node {
	var source param[[]T]
	visit := func(c *Context, run *forEachRun, all []T) move {
		if run.index >= min(run.count, len(all)) {
			return returning(Success)
		}
		item.setCopy(c, all[run.index])
		c.stopIfEnded()
		return toChild(0)
	}
	s := decoratorSpec("ForEach", child, control{
		start: func(c *Context) move {
			all := source.get(c)
			if len(all) == 0 {
				return returning(Success)
			}
			run := newData[forEachRun](c)
			run.count = len(all)
			return visit(c, run, all)
		},
		startAbove: func(c *Context) {
			all, run := source.get(c), dataOf[forEachRun](c)
			run.count = len(all)
			visit(c, run, all)
		},
		writeAgain: func(c *Context) { visit(c, dataOf[forEachRun](c), source.get(c)) },
		childEnded: func(c *Context, _ int, result Status, _ bool) move {
			if result == Failure {
				return returning(Failure)
			}
			all, run := source.get(c), dataOf[forEachRun](c)
			run.index++
			return visit(c, run, all)
		},
	})
	keepData[forEachRun](s, nil)
	setDetail(s, func(run *forEachRun) (string, Time) { return fmt.Sprintf("item %d of %d", run.index+1, run.count), 0 })
	source = newParam[[]T](s, items, nil)
	s.Params = append(s.Params, "into {"+item.Name()+"}")
	s.useVariable(item.v, layout.Repeats)
	return s.node()
}
