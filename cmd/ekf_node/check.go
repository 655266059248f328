package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"landmark_ekf/internal/check"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
)

func init() {
	addCommand("check", "Say what is wrong with a set-up, and which line to change.", &checkCommand{})
}

type checkCommand struct {
	Bag    string `arg:"" optional:"" help:"A recording of the robot. Without one, only the parameters and the map are checked."`
	Strict bool   `help:"Fail on a warning too."`
	setupFlags
}

func (*checkCommand) Help() string {
	return `A minute of driving, with some turns and with landmarks in view, is enough to judge units, signs and clocks.
The exit status is 1 if there is an error.

Examples:

  ekf_node check --params-file robot.yaml
  ekf_node check drive/ --params-file robot.yaml`
}

func (c *checkCommand) Run() error {
	set, err := params.Load(c.arguments()) // its warnings become findings
	if err != nil {
		return err
	}
	findings, scope, err := c.examine(set)
	if err != nil {
		return err
	}
	if err := check.Write(os.Stdout, findings); err != nil {
		return err
	}
	tally := check.Tally(findings)
	switch {
	case tally == "":
		tally = "No faults"
	case c.Strict || check.Count(findings, check.Error) > 0:
		return errors.New(tally + " in " + scope)
	}
	_, err = fmt.Printf("%s in %s.\n", tally, scope)
	return err
}

// examine returns the findings, and what was looked at.
func (c *checkCommand) examine(set *params.Set) (findings []check.Finding, scope string, err error) {
	if c.Bag == "" {
		if scope = "the parameters"; set.Setup.Estimator.Map != nil {
			scope += " and the map"
		}
		return check.Setup(set), scope, nil
	}
	findings, playback, err := check.Bag(c.Bag, set, replay.Options{Progress: os.Stderr})
	if err != nil {
		return nil, "", err
	}
	var heard []string
	for i, topic := range playback.Sources {
		if topic != nil {
			heard = append(heard, set.Setup.Sensors[i].Name)
		}
	}
	return findings, fmt.Sprintf("%s of %s", replay.Length(playback.Elapsed()), strings.Join(heard, ", ")), nil
}
