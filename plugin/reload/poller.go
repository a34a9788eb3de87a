package reload

import (
	"context"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kaiware-bt/kaiware/plugin/internal/reloader"
)

// interval is the time between two looks at the files.
const interval = 100 * time.Millisecond

// A poller looks at files on a goroutine of its own, so that a frame only has
// to look at a flag.
type poller struct {
	changed  atomic.Bool // the files differ from what is expected
	expected atomic.Pointer[reloader.Snapshot]

	cancel context.CancelFunc
	ended  sync.WaitGroup
}

func poll(fsys fs.FS, files reloader.Snapshot) *poller {
	ctx, cancel := context.WithCancel(context.Background())
	p := &poller{cancel: cancel}
	p.expect(files)
	p.ended.Go(func() { p.run(ctx, fsys) })
	return p
}

// expect says which files to look at, and what they hold now.
func (p *poller) expect(files reloader.Snapshot) { p.expected.Store(&files) }

// stop returns once the goroutine has ended. It may be repeated.
func (p *poller) stop() {
	p.cancel()
	p.ended.Wait()
	p.changed.Store(false)
}

func (p *poller) run(ctx context.Context, fsys fs.FS) {
	var before reloader.Snapshot
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		expected := *p.expected.Load()
		now := expected.Retake(fsys)
		// A save is taken to be over when two looks in a row agree.
		p.changed.Store(now.Equal(before) && !now.Equal(expected))
		before = now
	}
}
