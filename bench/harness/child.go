package harness

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// A child is another build of the bench command, which runs [Serve]. Each request
// waits for its reply, so the two processes never work at once.
type child struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func startChild(program string) (*child, error) {
	process := exec.Command(program, ServeCommand)
	process.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)))
	process.Stderr = os.Stderr
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("the release's build: %w", err)
	}
	return &child{process, requests, bufio.NewReader(replies)}, nil
}

func (c *child) ask(r request) (answer reply, err error) {
	if err = r.write(c.requests); err == nil {
		err = answer.read(c.replies)
	}
	if err != nil {
		return answer, fmt.Errorf("the release's build does not answer: %w", err)
	}
	if answer.failure != "" {
		return answer, fmt.Errorf("the release's build: %s", answer.failure)
	}
	return answer, nil
}

func (c *child) start(engine, work string, agents int) (run timedRun, bytes int64, err error) {
	answer, err := c.ask(request{verb: verbStart, engine: engine, work: work, count: agents})
	return childRun{c, answer.run}, answer.bytes, err
}

func (c *child) close() error {
	_ = c.requests.Close() // ends Serve; if the child has died, Wait says how
	if err := c.process.Wait(); err != nil {
		return fmt.Errorf("the release's build: %w", err)
	}
	return nil
}

// A childRun is a Run in a child.
type childRun struct {
	child *child
	index int
}

func (r childRun) turn(frames int) (elapsed time.Duration, allocs uint64, err error) {
	answer, err := r.child.ask(request{verb: verbTurn, run: r.index, count: frames})
	return answer.elapsed, answer.allocs, err
}

func (r childRun) Check() error {
	_, err := r.child.ask(request{verb: verbCheck, run: r.index})
	return err
}
