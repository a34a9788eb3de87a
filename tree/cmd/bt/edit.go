package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/kaiware-bt/kaiware/plugin/workbench"
)

func edit(args []string, stdout io.Writer) error {
	flags := flag.NewFlagSet("edit", flag.ContinueOnError)
	addr, further := flags.String("addr", "", ""), folderFlag(flags)
	folders, err := operands(flags, args)
	if err != nil {
		return err
	}
	if len(folders) != 1 {
		return usagef("edit needs one folder, got %d", len(folders))
	}
	if err := requireFolder(folders[0]); err != nil {
		return err
	}
	options := workbench.Options{Addr: *addr, Folder: folders[0]}
	for _, folder := range *further {
		inside := between(options.Folder, folder)
		if !filepath.IsLocal(inside) {
			return usagef("-folder %s is outside %s; edit a folder that holds both", folder, options.Folder)
		}
		options.SubtreeFolders = append(options.SubtreeFolders, inside)
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	bench, err := workbench.Serve(options)
	if err != nil {
		return err
	}
	defer bench.Close()
	fmt.Fprintln(stdout, bench.URL())
	<-interrupted.Done()
	return nil
}
