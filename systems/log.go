package systems

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree"
)

const (
	logsPerSecond = 5
	maxLogKinds   = 256

	// A kind of message that keeps coming is logged again after a pause, which doubles each time.
	firstPause   = 5 * time.Second
	longestPause = 10 * time.Minute
)

// A groupedLog logs messages by kind, so that one that comes for every agent in every frame neither floods the
// log nor hides others. It reads the wall clock, which has no effect on the game.
type groupedLog[T any] struct {
	level          slog.Level
	message, key   string
	linesPerSecond int
	kinds          map[string]*logKind[T]

	second          time.Time // when the present second began
	logged, dropped int       // lines written in that second; messages dropped since the last line
}

// A logKind tracks the messages that differ only in their agent and their numbers.
type logKind[T any] struct {
	loggedAt time.Time
	pause    time.Duration
	repeats  int // since it was logged
	latest   T   // the last of the repeats
}

// newErrorLog returns the default Config.OnError.
func newErrorLog() groupedLog[error] {
	return groupedLog[error]{level: slog.LevelError, message: "behavior tree error", key: "error", linesPerSecond: logsPerSecond}
}

func kindOfError(err error) string {
	var text string
	if fault := (*tree.AgentError)(nil); errors.As(err, &fault) {
		text, err = fault.Path, fault.Err
	}
	return text + withoutDigits(err.Error())
}

// A lossLog is the default Config.OnLoss. Losses come all at once, so it logs every kind.
type lossLog struct {
	groupedLog[string]
	lines map[lossCause]lossLine // a crowd has the same few losses many times
}

type lossCause struct {
	kind               tree.LossKind
	name, path, reason string
}

type lossLine struct{ kind, text string }

func newLossLog() lossLog {
	return lossLog{groupedLog: groupedLog[string]{level: slog.LevelWarn, message: "behavior tree patch loses something", key: "loss", linesPerSecond: math.MaxInt}}
}

func (l *lossLog) reportLoss(loss tree.Loss) {
	cause := lossCause{loss.Kind, loss.Name, loss.Path, loss.Reason}
	line, isKnown := l.lines[cause]
	if !isKnown {
		if l.lines == nil || len(l.lines) == maxLogKinds {
			l.lines = map[lossCause]lossLine{}
		}
		line.text, loss.Reason = loss.String(), withoutDigits(loss.Reason)
		line.kind = loss.String()
		l.lines[cause] = line
	}
	l.report(line.kind, line.text)
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}

func (l *groupedLog[T]) report(key string, thing T) {
	now := time.Now()
	kind := l.kinds[key]
	if kind != nil && now.Sub(kind.loggedAt) < kind.pause {
		kind.repeats, kind.latest = kind.repeats+1, thing
		return
	}
	if now.Sub(l.second) >= time.Second {
		l.second, l.logged = now, 0
	}
	if l.logged == l.linesPerSecond {
		l.dropped++
		return
	}
	l.logged++
	if kind == nil {
		if l.kinds == nil || len(l.kinds) == maxLogKinds {
			l.forgetKinds()
		}
		kind = new(logKind[T])
		l.kinds[key] = kind
	}
	l.write(thing, kind.repeats)
	pause := firstPause
	if kind.repeats > 0 {
		pause = min(2*kind.pause, longestPause)
	}
	*kind = logKind[T]{loggedAt: now, pause: pause}
}

func (l *groupedLog[T]) forgetKinds() {
	for _, kind := range l.kinds {
		l.dropped += kind.repeats
	}
	l.kinds = map[string]*logKind[T]{}
}

// flush logs the counts that have not been logged yet.
func (l *groupedLog[T]) flush() {
	for _, key := range slices.Sorted(maps.Keys(l.kinds)) {
		if kind := l.kinds[key]; kind.repeats > 0 {
			l.write(kind.latest, kind.repeats-1)
		}
	}
	l.kinds = nil
}

func (l *groupedLog[T]) write(thing T, repeats int) {
	log := slog.Default()
	if repeats > 0 {
		log = log.With("repeats", repeats)
	}
	if l.dropped > 0 {
		log, l.dropped = log.With("dropped", l.dropped), 0
	}
	log.Log(context.Background(), l.level, l.message, l.key, thing)
}
