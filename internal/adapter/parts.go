package adapter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"landmark_ekf/localization"
)

// This file holds the use parameter, which picks the parts of a message to fuse. The table in kinds.go lists each kind's parts.

// Part is something that a message measures.
type Part = string

// The parts.
const (
	All          Part = "all"
	Forward      Part = "forward"
	Sideways     Part = "sideways"
	Turn         Part = "turn"
	Yaw          Part = "yaw"
	Acceleration Part = "acceleration"
	Tilt         Part = "tilt"
	Range        Part = "range"
	Bearing      Part = "bearing"
	Position     Part = "position"
)

// Parts lists what the use parameter of a sensor of this kind may name.
func (k Kind) Parts() []Part { return append([]Part{All}, k.spec().parts...) }

// Uses reports whether a part is to be fused.
func (c *Config) Uses(part Part) bool { return len(c.Use) == 0 || c.names(All) || c.names(part) }

func (c *Config) names(part Part) bool { return slices.Contains(c.Use, part) }

func (c *Config) validateUse(kind Kind) error {
	for _, part := range c.Use {
		if !slices.Contains(kind.Parts(), part) {
			return fmt.Errorf("use must list some of %s, not %.40q", english.WordSeries(kind.Parts(), "and"), part)
		}
	}
	if kind.Role() == RoleSightings && c.Uses(Yaw) && (!c.Uses(Range) || !c.Uses(Bearing)) {
		return fmt.Errorf("use is [%s], but a tag's yaw is fused only with its range and bearing: add both", strings.Join(c.Use, ", "))
	}
	return nil
}

// Narrow returns the kind and the model of a sensor, given the parts that it uses. To name an IMU's yaw is to ask for it,
// and a source of poses whose position is left out is a source of headings.
func (c *Config) Narrow(kind Kind, model localization.SensorConfig) (Kind, localization.SensorConfig) {
	switch m := model.(type) {
	case *localization.IMUConfig:
		m.AbsoluteYaw = c.names(Yaw) || m.AbsoluteYaw && c.Uses(Yaw)
	case *localization.PoseConfig:
		if !c.Uses(Position) {
			return Heading, &localization.HeadingConfig{YawNoise: m.YawNoise}
		}
	}
	return kind, model
}
