package tree

import (
	"context"
	"log/slog"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A TextParam is a text for a built-in node: see [DurationParam].
type TextParam interface {
	string | func(*Context) string | Var[string]
}

// Log is a leaf that writes a message to the default logger of log/slog, and to the history of a
// watched agent, and succeeds. The entity, the node's path and the game time go with it, and so do
// the values of any variables. If the level is off and the agent is not watched, it reads nothing.
//
// It allocates when it writes. With Config.Workers, it writes at the end of the frame, in the order of agents.
func Log[M TextParam](level slog.Level, message M, variables ...Declaration) Node {
	s := newSpec(layout.ConditionKind, "Log", level.String())
	text := newParam[string](s, message, nil)
	var shown []*layout.Variable
	for _, d := range s.collect(variables) {
		s.require(!d.IsEvent && !d.IsAlias, "can show only variables")
		shown, s.uses = append(shown, d.Variable), append(s.uses, d)
		s.access(d.Variable, layout.Reads)
	}
	s.test = func(c *Context) bool {
		if c.isWatched() || slog.Default().Enabled(context.Background(), level) {
			c.log(level, text.get(c), shown)
		}
		return true
	}
	return s.node()
}
