package systems

import (
	"log/slog"
	"time"
)

// logsPerSecond keeps a fault that every agent has on every frame from flooding
// the log.
const logsPerSecond = 5

// An errorLog is the default Config.OnError. It alone reads the wall clock,
// which has no effect on the game.
type errorLog struct {
	since           time.Time
	logged, dropped int
}

func (l *errorLog) report(err error) {
	if now := time.Now(); now.Sub(l.since) >= time.Second {
		l.since, l.logged = now, 0
	}
	if l.logged == logsPerSecond {
		l.dropped++
		return
	}
	l.logged++
	log := slog.Default()
	if l.dropped > 0 {
		log, l.dropped = log.With("dropped", l.dropped), 0
	}
	log.Error("behavior tree error", "error", err)
}
