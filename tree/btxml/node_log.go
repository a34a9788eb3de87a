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

func defineLog() *nodeDefinition {
	def := leaf("Log", buildLog,
		input[string]("message", "", "What to write."),
		setting[logLevel]("level", "info", "How much it matters."),
		optional(setting[string]("values", "", "Variables and sensors to write with it, as in: hp; target.")))
	def.resolve = (*loader).resolveLogValues
	return def
}

func (l *loader) resolveLogValues(elem *resolvedElement) {
	values := elem.arg("values")
	if values == nil {
		return
	}
	for name, rest := cutAt(values.Attr, ";", false); (name.Value != "" || rest.Value != "") && l.spend(1) && !l.shouldStop(); name, rest = cutAt(rest, ";", false) {
		if !isBlank(name.Value) {
			l.addPiece(elem, port{form: readNameForm}, name.Trimmed())
		}
	}
}

// buildLog passes the variables in the values port to tree.Log. That takes no sensors, so their values
// are appended to the message.
func buildLog(x *expandedNode) tree.Node {
	var variables []tree.Declaration
	var sensors []func(*tree.Context) string
	for _, a := range x.pieces() {
		switch v := x.values[a.Name].variable; {
		case v == nil && !x.unknown.mayBeTheGames():
			x.reject(a, "there is no variable %q%s", a.key, x.suggestOr(a.key, slices.Values(x.scope.Names()), "create it, or register it"))
		case x.purpose != forRunning || v == nil:
		case v.declaration() != nil:
			variables = append(variables, v.declaration())
		default:
			sensors = append(sensors, func(c *tree.Context) string { return a.key + "=" + v.print(c) })
		}
	}
	message := inputOf[string](x, "message")
	return tree.Log(slog.Level(settingOf[logLevel](x, "level")), func(c *tree.Context) string {
		words := []string{message.Get(c)}
		for _, sensor := range sensors {
			words = append(words, sensor(c))
		}
		return strings.Join(words, " ")
	}, variables...)
}
