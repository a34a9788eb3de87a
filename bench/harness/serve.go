package harness

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

// ServeCommand is the subcommand with which the bench command must call Serve.
const ServeCommand = "serve"

// Serve starts, times and checks runs of the engines for a parent process, until
// in ends.
func Serve(in io.Reader, out io.Writer, engines []Engine) error {
	s, requests := server{engines: engines}, bufio.NewReader(in)
	for {
		if _, err := requests.Peek(1); err == io.EOF {
			return nil
		}
		var r request
		if err := r.read(requests); err != nil {
			return fmt.Errorf("%s: bad request: %w", ServeCommand, err)
		}
		answer, err := s.handle(r)
		if err != nil {
			answer.failure = err.Error()
		}
		if err := answer.write(out); err != nil {
			return err
		}
	}
}

type server struct {
	engines []Engine
	runs    []*Run
	meter   heapMeter
}

func (s *server) handle(r request) (answer reply, err error) {
	switch {
	case r.verb == verbStart:
		return s.start(r)
	case r.run < 0 || r.run >= len(s.runs):
		err = fmt.Errorf("there is no run %d", r.run)
	case r.verb == verbTurn:
		answer.elapsed, answer.allocs, err = s.runs[r.run].turn(r.count)
	case r.verb == verbCheck:
		err = s.runs[r.run].Check()
	default:
		err = fmt.Errorf("there is no request %q", r.verb)
	}
	return answer, err
}

func (s *server) start(r request) (reply, error) {
	i := slices.IndexFunc(s.engines, func(e Engine) bool { return e.Name == r.engine })
	if i < 0 {
		return reply{}, fmt.Errorf("no engine is named %q", r.engine)
	}
	w, err := workload.Named(r.work)
	if err != nil {
		return reply{}, err
	}
	run, bytes, err := s.meter.start(s.engines[i], w, r.count)
	if err != nil {
		return reply{}, err
	}
	s.runs = append(s.runs, run)
	return reply{run: len(s.runs) - 1, bytes: bytes}, nil
}

// Requests and replies are lines of text. The encoding packages keep caches, which
// would count as the bytes of a run.
const (
	requestFormat = "%s %d %d %q %q\n"
	replyFormat   = "%d %d %d %d %q\n"
)

const (
	verbStart = "start" // count agents of engine on work
	verbTurn  = "turn"  // of run, for count frames
	verbCheck = "check" // the checksum of run
)

type request struct {
	verb         string
	run, count   int
	engine, work string
}

func (r request) write(w io.Writer) error {
	_, err := fmt.Fprintf(w, requestFormat, r.verb, r.run, r.count, r.engine, r.work)
	return err
}

func (r *request) read(from *bufio.Reader) error {
	_, err := fmt.Fscanf(from, requestFormat, &r.verb, &r.run, &r.count, &r.engine, &r.work)
	return err
}

type reply struct {
	run     int           // of a start
	bytes   int64         // of a start
	elapsed time.Duration // of a turn
	allocs  uint64        // of a turn
	failure string
}

func (r reply) write(w io.Writer) error {
	_, err := fmt.Fprintf(w, replyFormat, r.run, r.bytes, r.elapsed, r.allocs, r.failure)
	return err
}

func (r *reply) read(from *bufio.Reader) error {
	_, err := fmt.Fscanf(from, replyFormat, &r.run, &r.bytes, &r.elapsed, &r.allocs, &r.failure)
	return err
}
