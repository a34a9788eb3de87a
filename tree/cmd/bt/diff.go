package main

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func diff(args []string, stdout io.Writer) error {
	var files disk
	flags := flag.NewFlagSet("diff", flag.ContinueOnError)
	models, folders := modelFlag(flags, &files), folderFlag(flags)
	strict := flags.Bool("strict", false, "")
	paths, err := operands(flags, args)
	if err != nil {
		return err
	}
	if len(paths) != 2 {
		return usagef("diff needs two files, the old and the new; got %d", len(paths))
	}
	further := btxml.Folders(files.fromFile(paths[1], *folders)...)
	losses, err := btxml.Diff(files.source(paths[0]), files.source(paths[1]), btxml.Models(*models...), further)
	if err != nil {
		return files.asTyped(err)
	}
	out, lost := bufio.NewWriter(stdout), false
	for _, id := range slices.Sorted(maps.Keys(losses)) {
		for _, l := range losses[id] {
			fmt.Fprintln(out, visible(explain(id, l)))
			lost = true
		}
	}
	switch {
	case len(losses) == 0:
		fmt.Fprintln(out, "nothing is lost: the old file has no trees")
	case !lost:
		fmt.Fprintln(out, "nothing is lost")
	}
	if err := out.Flush(); err != nil || !lost || !*strict {
		return err
	}
	return errors.New("bt: the patch has losses, which -strict does not allow")
}

// explain says where a loss in the tree id is, what happens to an agent, and why.
func explain(id string, l tree.Loss) string {
	place, what := l.Path, "an agent that is running this is interrupted"
	if l.ID != "" {
		place += ` (_id="` + l.ID + `")`
	}
	switch {
	case l.Path == id:
		what = "its agents have no tree to go on with"
	case l.Kind == tree.LostMemory:
		what = "agents forget " + memoryOf(l.Name)
	case l.Kind == tree.LostGraft:
		what = "a tree that is grafted here is dropped"
	case l.Kind == tree.LostVariable:
		place, what = id, "{"+l.Name+"} may lose its value"
	case l.Kind == tree.LostField:
		place, what = cmp.Or(l.Path, id), l.Name+" loses a field"
	case l.Kind == tree.LostPlaces:
		place, what = id, `the pool "`+l.Name+`" may lose its numbers of places`
	case l.Kind == tree.LostEvent:
		place, what = id, `a waiting "`+l.Name+`" event is dropped`
	}
	return place + ": " + what + ": " + l.Reason
}

// memoryOf says what a node remembers between its runs.
func memoryOf(node string) string {
	switch node {
	case "Cooldown":
		return "this cooldown"
	case "RunOnce":
		return "that this has run"
	case "SequenceWithMemory", "AsyncSequence", "AsyncFallback":
		return "how far this had got"
	}
	return "what this remembers"
}
