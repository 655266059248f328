package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"landmark_ekf/internal/params"
)

// setupFlags are the flags of every offline command that reads a set-up. A command embeds them.
type setupFlags struct {
	ParamsFile []string `name:"params-file" sep:"none" placeholder:"FILE" help:"Read parameters from a ROS 2 YAML file. A later file or -p overrides an earlier one."`
	Param      []string `name:"param" short:"p" sep:"none" placeholder:"NAME:=VALUE" help:"Set a parameter."`
	Remap      []string `name:"remap" short:"r" sep:"none" placeholder:"FROM:=TO" help:"Remap a topic, or set __node or __ns."`

	sources []params.Source
}

// AfterApply recovers the order of the files and values on the command line, which decides which one wins.
func (f *setupFlags) AfterApply(parsed *kong.Context) error {
	f.sources = nil
	files, values := f.ParamsFile, f.Param
	for _, step := range parsed.Path {
		switch {
		case step.Flag == nil:
		case step.Flag.Name == "params-file":
			f.sources, files = append(f.sources, params.Source{File: files[0]}), files[1:]
		case step.Flag.Name == "param":
			f.sources, values = append(f.sources, params.Source{Assignment: values[0]}), values[1:]
		}
	}
	return f.arguments().Validate()
}

func (f *setupFlags) arguments() params.Arguments {
	return params.Arguments{Sources: f.sources, Remaps: f.Remap, Offline: true}
}

// load reads the set-up and prints its warnings.
func (f *setupFlags) load() (*params.Set, error) {
	set, err := params.Load(f.arguments())
	if err != nil {
		return nil, err
	}
	for _, warning := range set.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	return set, nil
}

// checkParameterFileName refuses an -o that looks like another kind of file.
func checkParameterFileName(output string) error {
	if !slices.Contains([]string{"", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(output))) {
		return fmt.Errorf("-o %s: a parameter file is a .yaml file", output)
	}
	return nil
}
