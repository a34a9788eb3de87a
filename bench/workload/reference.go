package workload

// period is the longest cycle of any When or Alert in these trees, in frames. Agents
// whose Phases differ by a multiple of it do exactly the same.
const period = 16 * 16

// Checksum returns the right checksum for a run of any size, so that a timed
// run can be checked too. It interprets the tree by itself, with no engine.
func (w Workload) Checksum(agents, frames int) uint32 {
	if w.Root.Kind == Squad {
		return squadChecksum(agents, frames)
	}
	if w.Root.Kind == Courier {
		return courierChecksum(agents, frames)
	}
	var alike [period]uint32
	for i := range agents {
		alike[phase(i)%period]++
	}
	var total uint32
	for p, count := range alike {
		if count > 0 {
			total += count * w.sum(uint32(p), uint32(frames))
		}
	}
	return total
}

// sum returns one agent's Sum after so many frames.
func (w Workload) sum(phase, frames uint32) uint32 {
	in := interpreter{body: BodyData{Phase: phase}, ready: map[*Node]uint32{}}
	var at *progress
	for ; in.frame < frames; in.frame++ {
		at, _ = in.tick(&w.Root, at)
	}
	return in.body.Sum
}

// progress is how far a running node has got. To abort the node is to drop it.
type progress struct {
	count uint32    // a leaf's ticks left, the index of the running child, or the frame in which a timer ends
	child *progress // of that child
}

type interpreter struct {
	body  BodyData
	frame uint32
	alert int
	ready map[*Node]uint32 // the frame from which each Cooldown lets its child start
}

// tick runs n onward from at, or from its start if that is nil. It returns the
// progress if n still runs, and otherwise whether n succeeded.
func (in *interpreter) tick(n *Node, at *progress) (running *progress, ok bool) {
	switch n.Kind {
	case When:
		return nil, in.body.When(in.frame, n.K, n.N)
	case Do:
		in.body.Record(n.K)
		return nil, true
	case Work:
		if at == nil {
			at = &progress{count: in.body.WorkTicks(n.N)}
		}
		if in.body.Work(n.K, &at.count) {
			return nil, true
		}
		return at, false
	case Sleep:
		if at == nil {
			return &progress{count: n.N}, false
		}
		if at.count--; at.count == 0 {
			return nil, true
		}
		return at, false
	case Calm:
		return nil, in.alert == 0
	case Priority:
		return in.priority(n, at)
	case Sequence, Fallback, ReactiveSequence, ReactiveFallback:
		return in.composite(n, at)
	default:
		return in.decorator(n, at)
	}
}

func (in *interpreter) priority(n *Node, at *progress) (running *progress, ok bool) {
	pick := len(n.Children) - 1
	child := &n.Children[pick]
	for i, c := range n.Children[:pick] {
		if _, holds := in.tick(&c.Children[0], nil); holds {
			pick, child = i, &c.Children[1]
			break
		}
	}
	if at == nil || at.count != uint32(pick) {
		at = &progress{count: uint32(pick)}
	}
	if at.child, ok = in.tick(child, at.child); at.child != nil {
		return at, false
	}
	return nil, ok
}

func (in *interpreter) decorator(n *Node, at *progress) (running *progress, ok bool) {
	starts := at == nil
	if starts {
		at = &progress{count: in.frame + n.N}
	}
	expired := in.frame >= at.count
	switch {
	case n.Kind == AlertService && (starts || expired):
		in.alert, at.count = in.body.Alert(in.frame), in.frame+n.N
	case n.Kind == Timeout && expired, n.Kind == Cooldown && starts && in.frame < in.ready[n]:
		return nil, false
	}

	at.child, ok = in.tick(&n.Children[0], at.child)
	if n.Kind == Cooldown {
		in.ready[n] = in.frame + n.N
		if at.child != nil {
			in.ready[n]++ // unless it is ticked in the next frame, that is when it was aborted
		}
	}
	if at.child != nil || ok && n.Kind == KeepRunningUntilFailure {
		return at, false
	}
	return nil, ok || n.Kind == ForceSuccess
}

func (in *interpreter) composite(n *Node, at *progress) (running *progress, ok bool) {
	if at == nil {
		at = new(progress)
	}
	first := at.count
	if n.Reactive() {
		first = 0
	}
	for i := first; int(i) < len(n.Children); i++ {
		var from *progress
		if i == at.count {
			from = at.child
		}
		if running, ok = in.tick(&n.Children[i], from); running != nil {
			*at = progress{i, running}
			return at, false
		}
		if ok != n.MovesOnSuccess() {
			break
		}
	}
	return nil, ok
}
