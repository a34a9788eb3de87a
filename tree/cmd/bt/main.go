// Bt checks, tests, draws, compares and edits BehaviorTree.CPP XML files.
//
// Usage:
//
//	bt check [-model FILE]... [-folder DIR]... [-strict] FILE...
//	bt test [-model FILE]... [-folder DIR]... [-run REGEXP] [-v] [-cover] [-min PERCENT] DIR|FILE...
//	bt show [-folder DIR]... [-format text|mermaid|dot] FILE
//	bt diff [-model FILE]... [-folder DIR]... [-strict] OLD NEW
//	bt nodes [-model FILE]... [-format text|markdown] [NAME]...
//	bt edit [-addr ADDR] [-folder DIR]... DIR
//
// Check reports every mistake in the files, given the built-in nodes and the
// models in the files or named by -model. It also warns of what loads and is probably
// not meant. It prints nothing if all is well.
//
// Test runs the scenario files in a folder and under it, with stand-ins for the game: see docs/testing.md.
// Without -model, a tree that includes no model gets those of the folder. With -cover it lists the nodes
// that never ran and the tests that never gave both answers, and -min fails below a coverage.
//
// Show draws every tree in a file and its includes, and the subtrees that they call. It
// needs no model, and draws undeclared nodes and missing subtrees as they are written.
//
// Diff prints what agents would lose in a migration from the trees of OLD to
// those of NEW, a line for each thing, or that nothing is lost. It needs no model
// either. The attribute _id="..." tells it, and the migration, which node is which.
//
// Nodes lists the built-in nodes and those of the models, with their ports and meaning.
//
// Edit serves the workbench's editor for the tree files in a folder, with the models that are there.
// It prints the URL to open, and runs until it is interrupted.
//
// A subtree that a file lacks is sought in the other files of its folder, and in each -folder.
// For diff, -folder names a folder of NEW; OLD has its own at the same relative path. For edit,
// it must be inside DIR.
//
// The exit status is 1 if a file has mistakes, a test fails, or -strict finds a warning or a
// loss, and 2 for a wrong command line.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

const usage = `usage:
  bt check [-model FILE]... [-folder DIR]... [-strict] FILE...
        report the mistakes in tree files, and warn of likely ones; -model
        names a file that declares the game's nodes; with -strict, a warning
        gives exit status 1
  bt test [-model FILE]... [-folder DIR]... [-run REGEXP] [-v] [-cover] [-min PERCENT] DIR|FILE...
        run .scenario files with no game; -run picks scenarios by title, and
        -v lists them; -cover lists what never ran, and -min also fails if
        the coverage is lower
  bt show [-folder DIR]... [-format text|mermaid|dot] FILE
        draw every tree in a file, as an outline by default
  bt diff [-model FILE]... [-folder DIR]... [-strict] OLD NEW
        say what agents would lose in a migration from OLD to NEW, in which
        a node is known by its _id, if it has one; with -strict, a loss
        gives exit status 1
  bt nodes [-model FILE]... [-format text|markdown] [NAME]...
        list the nodes, or the named ones, with their ports and meaning
  bt edit [-addr ADDR] [-folder DIR]... DIR
        edit the tree files in a folder, in a browser; prints the URL

A subtree that a file lacks is sought in the other files of its folder, and
in each -folder.
`

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// run carries out a command line and returns the exit status.
func run(args []string, stdout, stderr io.Writer) int {
	err := dispatch(args, stdout, stderr)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return 0
	case errors.Is(err, errTestsFailed):
		return 1
	case errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "bt: %v\n%s", err, usage)
		return 2
	}
	report(stderr, err)
	return 1
}

func report(stderr io.Writer, err error) {
	var mistakes document.Errors
	mistakes.Merge(err)
	for _, m := range mistakes {
		fmt.Fprintln(stderr, visible(m.Error()))
	}
}

func dispatch(args []string, stdout, stderr io.Writer) error {
	if len(args) == 0 {
		return usagef("no command given")
	}
	switch args[0] {
	case "check":
		return check(args[1:], stderr)
	case "test":
		return test(args[1:], stdout)
	case "nodes":
		return nodes(args[1:], stdout)
	case "show":
		return show(args[1:], stdout)
	case "edit":
		return edit(args[1:], stdout)
	case "diff":
		return diff(args[1:], stdout)
	case "help", "-h", "-help", "--help":
		return flag.ErrHelp
	}
	return usagef("unknown command %q%s", args[0], document.Suggest(args[0], []string{"check", "test", "show", "diff", "nodes", "edit"}))
}

// operands parses the flags in args, wherever they stand, and returns the rest.
func operands(flags *flag.FlagSet, args []string) ([]string, error) {
	flags.SetOutput(io.Discard)
	var found []string
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError{err}
		}
		used := len(args) - flags.NArg()
		if flags.NArg() == 0 || used > 0 && args[used-1] == "--" {
			return append(found, flags.Args()...), nil
		}
		found, args = append(found, flags.Arg(0)), flags.Args()[1:]
	}
}

// modelFlag defines -model, which may be repeated.
func modelFlag(flags *flag.FlagSet, files *disk) *[]btxml.Source {
	var models []btxml.Source
	flags.Func("model", "", func(path string) error {
		models = append(models, files.source(path))
		return nil
	})
	return &models
}

// folderFlag defines -folder, which may be repeated.
func folderFlag(flags *flag.FlagSet) *[]string {
	var folders []string
	flags.Func("folder", "", func(path string) error {
		folders = append(folders, path)
		return requireFolder(path)
	})
	return &folders
}

func requireFolder(path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", path)
	}
	return nil
}

func check(args []string, stderr io.Writer) error {
	var files disk
	flags := flag.NewFlagSet("check", flag.ContinueOnError)
	models, folders, strict := modelFlag(flags, &files), folderFlag(flags), flags.Bool("strict", false, "")
	paths, err := operands(flags, args)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return usagef("check needs a file")
	}
	var mistakes, warnings document.Errors
	for _, path := range paths {
		fsys, name := files.locate(path)
		found, err := btxml.Lint(fsys, name, btxml.Models(*models...), btxml.Folders(files.fromFile(path, *folders)...))
		mistakes.Merge(err)
		for _, w := range found {
			warnings.Addf(document.Position{File: w.File, Line: w.Line, Column: w.Column}, "warning: %s", w.Message)
		}
	}
	if len(*models) == 0 && slices.ContainsFunc(mistakes, func(m *document.Error) bool { return strings.HasPrefix(m.Msg, "there is no node") }) {
		mistakes.Addf(document.Position{}, "if the game's nodes are in a model that the file does not include, name it with -model")
	}
	if *strict || len(mistakes) > 0 {
		return files.asTyped(append(mistakes, warnings...))
	}
	report(stderr, files.asTyped(warnings))
	return nil
}

// show draws what it can read even of a file with mistakes.
func show(args []string, stdout io.Writer) error {
	flags := flag.NewFlagSet("show", flag.ContinueOnError)
	folders, format := folderFlag(flags), flags.String("format", "text", "")
	paths, err := operands(flags, args)
	if err != nil {
		return err
	}
	draw, ok := formats[*format]
	if !ok {
		return usagef("unknown format %q; use text, mermaid or dot", *format)
	}
	if len(paths) != 1 {
		return usagef("show needs one file, got %d", len(paths))
	}
	var files disk
	fsys, name := files.locate(paths[0])
	doc, err := document.ReadWithSiblings(fsys, name, document.Search{Folders: files.fromFile(paths[0], *folders), IsForAllTrees: true})
	if err == nil || len(doc.Trees) > 0 {
		if err := write(stdout, draw, doc); err != nil {
			return err
		}
	}
	return files.asTyped(err)
}
