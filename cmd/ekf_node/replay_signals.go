package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"landmark_ekf/internal/safefile"
)

// discardOnSignal makes an interrupted offline command clear its unfinished outputs away before it exits.
func discardOnSignal() {
	signal.Ignore(syscall.SIGPIPE) // a reader of the summary that leaves early, such as head, must not cost the outputs
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		safefile.DiscardAll()
		fmt.Fprintln(os.Stderr, "\nekf_node: interrupted; unfinished outputs were removed")
		os.Exit(exitFailed)
	}()
}
