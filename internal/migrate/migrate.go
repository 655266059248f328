// Package migrate converts the parameter files of robot_localization, for ROS 1 or ROS 2, into one of ours.
//
// Every key of a filter or of navsat_transform_node is either carried over or listed with the reason why not.
package migrate

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"landmark_ekf/internal/params"
)

// Result is a converted set-up.
type Result struct {
	Set     *params.Set
	Advice  []string   // what the user must still do or check
	LeftOut []Omission // in the order of the files

	files []string
	notes map[string]string // by our parameter: the key that it came from
}

// Convert reads the files of one robot. A later file overrides an earlier one.
func Convert(files []string) (*Result, error) {
	robot, err := readRobot(files)
	if err != nil {
		return nil, err
	}
	c := &conversion{robot: robot, Result: Result{files: files, notes: map[string]string{}}}
	c.convertFrames()
	c.convertTransforms()
	c.convertFilters()
	c.convertSensors()
	if err := errors.Join(robot.faults...); err != nil {
		return nil, err
	}
	if len(c.sensors) == 0 {
		return nil, fmt.Errorf("%s: no input fuses anything that this node can use: each needs a topic, and a _config with x, y, yaw or their rates", strings.Join(files, ", "))
	}
	if c.Set, err = params.Compose(c.settings); err != nil {
		return nil, err
	}
	c.LeftOut = robot.omissions()
	return &c.Result, nil
}

// conversion is a Result in the making.
type conversion struct {
	*robot
	Result
	settings []params.Setting
	sensors  []*sensor
}

// set gives one of our parameters a value that comes from a key.
func (c *conversion) set(name string, value params.Value, from *key) {
	c.settings = append(c.settings, params.Setting{Change: params.Change{Name: name, Value: value}, Origin: from.Origin})
	if c.notes[name] = "from " + from.Name; from.isDefault {
		c.notes[name] = "from the default of " + from.Name
	}
}

func (c *conversion) advise(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Advice, text) {
		c.Advice = append(c.Advice, text)
	}
}

// Write writes our parameter file, with the report as its first comment.
func (r *Result) Write(w io.Writer) error {
	header := "Written by ekf_node import, from " + strings.Join(r.files, ", ") + ".\n\n" + r.Report()
	return r.Set.Write(w, params.File{Header: header, Notes: r.notes})
}

// Report lists the sensors, what is left to do, and what was left out and why.
func (r *Result) Report() string {
	var text strings.Builder
	text.WriteString("Sensors\n")
	for _, s := range r.Set.Setup.Sensors {
		if r.notes[params.SensorParameter(s.Name, "topic")] != "" {
			fmt.Fprintf(&text, "  %s: %s on %s\n", s.Name, s.Kind, s.Topic)
		}
	}
	text.WriteString("\nTo do\n")
	for _, advice := range r.Advice {
		fmt.Fprintf(&text, "  %s\n", advice)
	}
	if len(r.LeftOut) > 0 {
		text.WriteString("\nLeft out\n")
	}
	for _, o := range r.LeftOut {
		fmt.Fprintf(&text, "  %s\n    %s\n", strings.Join(o.Keys, ", "), o.Reason)
	}
	return text.String()
}
