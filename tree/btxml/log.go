package btxml

import (
	"log/slog"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// A logLevel is a slog.Level, which a game may register under names of its own.
type logLevel slog.Level

var logLevels = map[string]logLevel{
	"debug": logLevel(slog.LevelDebug), "info": logLevel(slog.LevelInfo), "warn": logLevel(slog.LevelWarn), "error": logLevel(slog.LevelError),
}

func logKind() *kind {
	k := leaf("Log", buildLog,
		input[string]("message", "", "What to write."),
		setting[logLevel]("level", "info", "How much it matters."),
		optional(setting[string]("values", "", "Variables and sensors to write with it, as in: hp; target.")))
	k.resolve = (*loader).resolveLogValues
	return k
}

func (l *loader) resolveLogValues(st *step) {
	values := st.arg("values")
	if values == nil {
		return
	}
	for name, rest := cutAt(values.Attr, ";", false); (name.Value != "" || rest.Value != "") && l.spend(1) && !l.hasEnough(); name, rest = cutAt(rest, ";", false) {
		if !isBlank(name.Value) {
			l.addPiece(st, port{form: readNameForm}, name.Trimmed())
		}
	}
}

// buildLog hands variables to the Log node. That knows no sensors, so theirs go into the message.
func buildLog(s *site) tree.Node {
	var variables []tree.Declaration
	var sensors []func(*tree.Context) string
	for _, a := range s.pieces() {
		switch v := s.values[a.Name].variable; {
		case v == nil && !s.unknown.mayBeTheGames():
			s.reject(a, "there is no variable %q%s", a.key, s.suggestOr(a.key, slices.Values(s.scope.Names()), "create it, or register it"))
		case s.purpose != forRunning || v == nil:
		case v.declaration() != nil:
			variables = append(variables, v.declaration())
		default:
			sensors = append(sensors, func(c *tree.Context) string { return a.key + "=" + v.print(c) })
		}
	}
	message := in[string](s, "message")
	return tree.Log(slog.Level(literal[logLevel](s, "level")), func(c *tree.Context) string {
		words := []string{message.Get(c)}
		for _, sensor := range sensors {
			words = append(words, sensor(c))
		}
		return strings.Join(words, " ")
	}, variables...)
}
