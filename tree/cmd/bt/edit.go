package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/kaiware-bt/kaiware/plugin/workbench"
)

func edit(args []string, stdout io.Writer) error {
	flags := flag.NewFlagSet("edit", flag.ContinueOnError)
	addr := flags.String("addr", "", "")
	folders, err := operands(flags, args)
	if err != nil {
		return err
	}
	if len(folders) != 1 {
		return usagef("edit needs one folder, got %d", len(folders))
	}
	if info, err := os.Stat(folders[0]); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", folders[0])
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	bench, err := workbench.Serve(workbench.Options{Addr: *addr, Folder: folders[0]})
	if err != nil {
		return err
	}
	defer bench.Close()
	fmt.Fprintln(stdout, bench.URL())
	<-interrupted.Done()
	return nil
}
