package tree

import (
	"context"
	"log/slog"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

func (c *Context) isWatched() bool { return c.agent.Is(store.Watched) }

// log is the work of a Log node.
func (c *Context) log(level slog.Level, message string, variables []*layout.Variable) {
	line, attributes := message, []slog.Attr{
		slog.Any("entity", c.agent.Entity), slog.String("node", c.tree.Path(c.node)), slog.Duration("game_time", c.now.Sub(0)),
	}
	for _, v := range variables {
		now := value.Copy(v.ValueAt(c.variable(v)))
		line += " " + v.Name + "=" + value.Format[Time](now)
		attributes = append(attributes, slog.Any(v.Name, now.Interface()))
	}
	if c.is(traced) {
		c.tell(TraceStep{Kind: MessageLogged, Node: refTo(c.tree, c.node), Value: line})
	}
	write := func(donburi.World) { slog.Default().LogAttrs(context.Background(), level, message, attributes...) }
	if c.pooled != nil {
		c.pooled.add(effect{apply: applyChange, argument: write})
	} else {
		write(nil)
	}
}
