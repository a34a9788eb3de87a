package systems

import (
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree"
)

const (
	logsPerSecond = 5
	maxErrorKinds = 256

	// An error that keeps coming is logged again after a pause, which doubles each time.
	firstPause   = 5 * time.Second
	longestPause = 10 * time.Minute
)

// An errorLog is the default Config.OnError. It keeps a fault that every agent has on every
// frame from flooding the log, and from hiding other faults. It alone reads the wall clock,
// which has no effect on the game.
type errorLog struct {
	kinds map[string]*errorKind

	second          time.Time // when the present one began
	logged, dropped int       // in that second; since the last line
}

// An errorKind is the errors that differ only in their agent and their numbers.
type errorKind struct {
	loggedAt time.Time
	pause    time.Duration
	repeats  int   // since it was logged
	latest   error // of those
}

func kindOf(err error) string {
	var text string
	if fault := (*tree.AgentError)(nil); errors.As(err, &fault) {
		text, err = fault.Path, fault.Err
	}
	return text + strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, err.Error())
}

func (l *errorLog) report(err error) {
	now, key := time.Now(), kindOf(err)
	kind := l.kinds[key]
	if kind != nil && now.Sub(kind.loggedAt) < kind.pause {
		kind.repeats, kind.latest = kind.repeats+1, err
		return
	}
	if now.Sub(l.second) >= time.Second {
		l.second, l.logged = now, 0
	}
	if l.logged == logsPerSecond {
		l.dropped++
		return
	}
	l.logged++
	if kind == nil {
		if l.kinds == nil || len(l.kinds) == maxErrorKinds {
			l.forgetKinds()
		}
		kind = new(errorKind)
		l.kinds[key] = kind
	}
	l.write(err, kind.repeats)
	pause := firstPause
	if kind.repeats > 0 {
		pause = min(2*kind.pause, longestPause)
	}
	*kind = errorKind{loggedAt: now, pause: pause}
}

func (l *errorLog) forgetKinds() {
	for _, kind := range l.kinds {
		l.dropped += kind.repeats
	}
	l.kinds = map[string]*errorKind{}
}

// flush logs the counts that have not been logged yet.
func (l *errorLog) flush() {
	for _, key := range slices.Sorted(maps.Keys(l.kinds)) {
		if kind := l.kinds[key]; kind.repeats > 0 {
			l.write(kind.latest, kind.repeats-1)
		}
	}
	l.kinds = nil
}

func (l *errorLog) write(err error, repeats int) {
	log := slog.Default()
	if repeats > 0 {
		log = log.With("repeats", repeats)
	}
	if l.dropped > 0 {
		log, l.dropped = log.With("dropped", l.dropped), 0
	}
	log.Error("behavior tree error", "error", err)
}
