package main

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/sim"
)

func init() { addCommand("completion", "Print the shell completion script.", &completionCommand{}) }

// Each script passes the command line back through --line, so that it never goes out of date.
//
//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string  `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
	Line  *string `hidden:"" help:"Print the completions of this command line."`
}

func (*completionCommand) Help() string {
	return `It completes commands, flags, parameter names and scenarios. The Debian package installs it for you.

Examples:

  source <(ekf_node completion bash)
  source <(ekf_node completion zsh)
  ekf_node completion fish | source`
}

func (c *completionCommand) Run() error {
	if c.Line == nil {
		script, err := completionScripts.ReadFile("completion/" + c.Shell)
		if err == nil {
			_, err = os.Stdout.Write(script)
		}
		return err
	}
	parser, err := newParser()
	if err != nil {
		return err
	}
	words := strings.Fields(*c.Line)
	if len(words) < 2 || strings.HasSuffix(*c.Line, " ") {
		words = append(words, "")
	}
	last := len(words) - 1
	for _, candidate := range candidates(parser.Model.Node, words[min(1, last):last], words[last]) {
		if strings.HasPrefix(candidate, words[last]) {
			fmt.Println(candidate)
		}
	}
	return nil
}

// candidates lists what may stand in place of word after the arguments before it. With none, the shell offers files.
func candidates(root *kong.Node, before []string, word string) (found []string) {
	if len(before) == 0 {
		for _, command := range root.Children {
			found = append(found, command.Name)
		}
		return append(found, "--help", "--version", "--ros-args")
	}
	name, previous := withCommand(before)[0], before[len(before)-1]
	command := slices.IndexFunc(root.Children, func(n *kong.Node) bool { return n.Name == name })
	switch {
	case previous == "-p" || previous == "--param":
		return assignments("", word)
	case command < 0:
		return nil
	case name == "ros1" && strings.HasPrefix(word, "_"):
		return assignments("_", word)
	case name == liveCommand && strings.HasPrefix(word, "-"): // it parses its own flags
		return []string{"--help", "--ros-args", "--params-file", "--param", "--remap", "--log-level"}
	case strings.HasPrefix(word, "-"):
		for _, flag := range root.Children[command].Flags {
			if !flag.Hidden {
				found = append(found, "--"+flag.Name)
			}
		}
		return append(found, "--help")
	case previous == "simulate":
		return sim.Names()
	case previous == "completion":
		return root.Children[command].Positional[0].EnumSlice()
	}
	return nil
}

// assignments lists "name:=" for each parameter or, once word has named one, its choices.
func assignments(prefix, word string) (found []string) {
	defaults, err := params.Load(params.Arguments{})
	if err != nil {
		return nil
	}
	for _, p := range defaults.List() {
		start, choices := prefix+p.Name+":=", p.Choices
		if !strings.HasPrefix(word, start) {
			found = append(found, start)
			continue
		}
		if p.Value.Type == params.Bool {
			choices = []string{"true", "false"}
		}
		for _, choice := range choices {
			found = append(found, start+choice)
		}
	}
	return found
}
