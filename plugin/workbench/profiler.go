package workbench

import "slices"

// A profiler measures the cost of nodes while a page wants that. A profiled frame is several times
// slower, so it takes only one in framesPerSample, which is prime so as to meet agents of any interval.
type profiler struct {
	frames     int
	isSampling bool // whether this frame is a sample

	samples float64              // how many, the older counting for less
	totals  map[string][]float64 // seconds in those, by the id of the tree and by item
}

const (
	framesPerSample = 17
	sampleFade      = 0.9
)

func (p *profiler) beforeFrame(s *system) {
	if !slices.ContainsFunc(s.viewers, func(v *viewer) bool { return v.wantsCosts }) {
		p.stop(s)
		return
	}
	if p.frames++; p.frames%framesPerSample != 1 || len(s.catalog.trees) == 0 || p.isSampling {
		return
	}
	p.isSampling = true
	s.probe.Profile(true)
}

// afterFrame reports whether the frame was a sample.
func (p *profiler) afterFrame(s *system) bool {
	if !p.isSampling {
		return false
	}
	totals := map[string][]float64{}
	for _, t := range s.catalog.trees {
		id := t.view.ID
		if totals[id] == nil {
			totals[id] = make([]float64, len(t.Items))
			for item, old := range p.totals[id] {
				totals[id][item] = old * sampleFade
			}
		}
		for index, cost := range s.probe.Costs(t.Tree) {
			totals[id][t.ItemOf(t.Tree.Node(index))] += cost.Time.Seconds()
		}
	}
	p.samples, p.totals = p.samples*sampleFade+1, totals
	p.endSample(s)
	return true
}

func (p *profiler) endSample(s *system) {
	if p.isSampling {
		p.isSampling = false
		s.probe.Profile(false)
	}
}

func (p *profiler) stop(s *system) {
	p.endSample(s)
	*p = profiler{}
}

// costsOf returns the seconds that each item of a tree takes in a frame, or nil if that is not known yet.
func (p *profiler) costsOf(treeID string) (costs []float64) {
	for _, total := range p.totals[treeID] {
		costs = append(costs, total/p.samples)
	}
	return costs
}
