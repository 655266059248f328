package main

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["huge"] = huge }

// huge makes each file 5 GB long, without taking room on the disk.
func huge(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), nil, 0o600))
		ts.Check(os.Truncate(ts.MkAbs(file), 5<<30))
	}
}
