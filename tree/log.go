package tree

import (
	"context"
	"log/slog"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

func (c *Context) isWatched() bool { return c.agent.is(watched) }

// log is the work of a Log node.
func (c *Context) log(level slog.Level, message string, variables []*variable) {
	line, attributes := message, []slog.Attr{
		slog.Any("entity", c.agent.entity), slog.String("node", c.tree.path(c.node)), slog.Duration("game_time", c.now.Sub(0)),
	}
	for _, v := range variables {
		now := value.Copy(v.valueAt(c.variable(v, false)))
		line += " " + v.name + "=" + value.Format[Time](now)
		attributes = append(attributes, slog.Any(v.name, now.Interface()))
	}
	if c.is(traced) {
		c.worker.tracer.logged(c, line)
	}
	write := func(donburi.World) { slog.Default().LogAttrs(context.Background(), level, message, attributes...) }
	if c.pooled != nil {
		c.pooled.add(effect{apply: applyChange, argument: write})
	} else {
		write(nil)
	}
}
