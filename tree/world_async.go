package tree

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// A job is one call of an Async's Work. Its results may be read once done is closed.
type job struct {
	work   func(context.Context) any // returns an asyncResult[Out]
	ctx    context.Context           //nolint:containedctx // it waits in the queue with its work
	cancel context.CancelFunc
	done   chan struct{}

	queue   *jobQueue
	waiting *list.Element // nil once it has started; guarded by the queue's mutex

	dueIn     uint64 // the frame that is to take the result, with Config.AsyncFrames
	isOverdue bool   // whether a frame has given up waiting for it

	result any // unless the work has crashed
	crash  error
	stack  []byte
}

// A jobQueue runs the jobs of one world, in the order of their starts, and only so many at once.
type jobQueue struct {
	mutex   sync.Mutex
	limit   int
	running int
	waiting list.List // of *job

	movedAt        time.Time   // when a job last left the queue, or entered it while it was empty
	isReported     bool        // whether OnError has been told that the queue is stuck since movedAt
	mayHaveWaiting atomic.Bool // spares most frames the lock
}

const (
	defaultAsyncLimit = 64

	// stuckAfter is how long the queue may stand still before OnError is told. It is real time, as the work's is.
	stuckAfter = 5 * time.Second
)

func (q *jobQueue) add(work func(context.Context) any, dueIn uint64) *job {
	j := &job{work: work, done: make(chan struct{}), queue: q, dueIn: dueIn}
	j.ctx, j.cancel = context.WithCancel(context.Background())
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.running < q.limit {
		q.start(j)
		return j
	}
	if q.waiting.Len() == 0 {
		q.movedAt, q.isReported = time.Now(), false
	}
	j.waiting = q.waiting.PushBack(j)
	q.mayHaveWaiting.Store(true)
	return j
}

// start runs a job, and takes it out of the queue if it is there. The queue is locked.
func (q *jobQueue) start(j *job) {
	if j.waiting != nil {
		q.waiting.Remove(j.waiting)
		j.waiting, q.movedAt, q.isReported = nil, time.Now(), false
	}
	q.running++
	go j.run()
}

func (j *job) run() {
	defer j.queue.startNext()
	defer close(j.done)
	defer func() {
		if j.result != nil {
			return
		}
		j.crash, j.stack = errors.New("its goroutine exited"), debug.Stack()
		if value := recover(); value != nil {
			j.crash = panicError(value)
		}
	}()
	j.result = j.work(j.ctx)
}

// startNext gives the place of a job that has ended to the first one that waits.
func (q *jobQueue) startNext() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.running--; q.running < q.limit && q.waiting.Len() > 0 {
		q.start(q.waiting.Front().Value.(*job))
	}
}

// stop cancels a job. One that has not started never does.
func (j *job) stop() {
	j.cancel()
	j.queue.mutex.Lock()
	defer j.queue.mutex.Unlock()
	if j.waiting != nil {
		j.queue.waiting.Remove(j.waiting)
		j.waiting = nil
	}
}

// hasResult reports whether a tick in the present frame is to take a job's result. If the job is due, it waits for that.
func (r *Runner) hasResult(j *job) bool {
	if r.clock.frame < j.dueIn {
		return false
	}
	if r.config.AsyncFrames > 0 && !j.isOverdue {
		j.isOverdue = !j.wait(r.config.AsyncWait)
	}
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// wait blocks until the job ends, and reports whether it did so within longest. Zero means no limit. A job that is
// still queued starts at once, since the jobs ahead of it may be waiting for a later frame to cancel them.
func (j *job) wait(longest time.Duration) bool {
	j.queue.mutex.Lock()
	if j.waiting != nil {
		j.queue.start(j)
	}
	j.queue.mutex.Unlock()
	var tooLate <-chan time.Time
	if longest > 0 {
		tooLate = time.After(longest)
	}
	select {
	case <-j.done:
		return true
	case <-tooLate:
		return false
	}
}

// reportStuckJobs tells OnError, once, if the queue has not moved for stuckAfter. Each frame calls it.
func (r *Runner) reportStuckJobs() {
	q := &r.jobs
	if !q.mayHaveWaiting.Load() {
		return
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.mayHaveWaiting.Store(q.waiting.Len() > 0); q.waiting.Len() > 0 && !q.isReported && time.Since(q.movedAt) >= stuckAfter {
		q.isReported = true
		r.worker.report(fmt.Errorf("tree: the work of %d Async nodes is stuck in the queue, since none of the %d that are working has returned in %v; "+
			"have Work return sooner, and when it is canceled, or raise Config.AsyncLimit", q.waiting.Len(), q.running, stuckAfter))
	}
}
