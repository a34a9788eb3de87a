package main

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// BenchmarkMigrate moves a crowd to and fro between a tree and a patched form, and reports that in
// queries. The checksum shows that the agents went on, where the patch lets them.
func BenchmarkMigrate(b *testing.B) {
	around := func(kind workload.Kind, frames uint32) func(workload.Node) workload.Node {
		return func(root workload.Node) workload.Node {
			return workload.Node{Kind: kind, N: frames, Children: []workload.Node{root}}
		}
	}
	for _, name := range []string{"sentry", "guard"} {
		b.Run(name+"/new duration", func(b *testing.B) { migrateCrowd(b, name, retimed, false) })
		b.Run(name+"/new flow", func(b *testing.B) { migrateCrowd(b, name, around(workload.Sequence, 0), true) })
		b.Run(name+"/new Timeout", func(b *testing.B) { migrateCrowd(b, name, around(workload.Timeout, 1<<20), true) })
		b.Run(name+"/some restart", func(b *testing.B) { migrateCrowd(b, name, replacing(1, 2), false) })
		b.Run(name+"/all restart", func(b *testing.B) { migrateCrowd(b, name, replacing(1, 2, 3, 4, 5, 6, 7), false) })
	}
}

// retimed is a patch that makes each Timeout and Cooldown a frame longer.
func retimed(n workload.Node) workload.Node {
	if n.Kind == workload.Timeout || n.Kind == workload.Cooldown {
		n.N++
	}
	n.Children = slices.Clone(n.Children)
	for i, child := range n.Children {
		n.Children[i] = retimed(child)
	}
	return n
}

// replacing returns a patch that puts a Sleep in the place of each Work with one of some numbers.
func replacing(numbers ...uint32) func(workload.Node) workload.Node {
	return func(n workload.Node) workload.Node {
		if n.Kind == workload.Work && slices.Contains(numbers, n.K) {
			n.Kind = workload.Sleep
		}
		n.Children = slices.Clone(n.Children)
		for i, child := range n.Children {
			n.Children[i] = replacing(numbers...)(child)
		}
		return n
	}
}

func migrateCrowd(b *testing.B, name string, patch func(workload.Node) workload.Node, goesOn bool) {
	run := start(b, name)
	bt := systems.From(run.Crowd.World)
	w, err := workload.Named(name)
	edited := w
	edited.Root = patch(w.Root)
	current := func() (t *tree.Tree) {
		run.Crowd.Each(func(e *donburi.Entry) { t = components.BTAgent.Get(e).Tree })
		return t
	}
	timed := func(total *time.Duration, do func() error) {
		began := time.Now()
		err = errors.Join(err, do())
		*total += time.Since(began)
	}
	query := newQuery()
	var queries, live, saved time.Duration
	var save bytes.Buffer
	err = errors.Join(err, run.Advance(harness.WarmUp))
	for err == nil && b.Loop() {
		patched, patchErr := engines.Compile(edited, run.Crowd)
		original, originalErr := engines.Compile(w, run.Crowd)
		save.Reset()
		err = errors.Join(patchErr, originalErr, query())
		timed(&queries, query)
		err = errors.Join(err, run.Advance(2))
		old := current()
		err = errors.Join(err, bt.SaveAll(&save))
		timed(&live, func() error { return bt.Migrate(old, patched) })
		timed(&saved, func() error { return bt.RestoreAll(bytes.NewReader(save.Bytes()), tree.Migrate()) })
		err = errors.Join(err, bt.Migrate(patched, original), run.Advance(4))
	}
	if goesOn {
		err = errors.Join(err, run.Check())
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(live)/float64(queries), "queries/Migrate")
	b.ReportMetric(float64(saved)/float64(queries), "queries/RestoreAll")
	b.ReportMetric(0, "ns/op")
}
