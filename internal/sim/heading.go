package sim

import "landmark_ekf/localization"

// Headings describes a source of absolute headings, such as two antennas or a compass.
type Headings struct {
	Timing         `yaml:",inline"`
	Noise          float64 `yaml:"noise" range:"0,3.2"` // rad, white
	Offset         float64 `yaml:"offset"`              // rad: reported less true
	Jumps          []Jump  `yaml:"jumps"`
	StatesVariance bool    `yaml:"states_variance"` // a bag holds it only with AsIMU
	// AsIMU makes it an IMU with an absolute yaw, whose rates nobody fills in.
	AsIMU bool `yaml:"as_imu"`
}

// DefaultHeadings returns a source about as good as two antennas half a metre apart.
func DefaultHeadings() *Headings { return &Headings{Timing: Timing{Rate: 5}, Noise: 0.01} }

func (h *Headings) model() localization.SensorConfig {
	if !h.AsIMU {
		return localization.DefaultHeading()
	}
	model := localization.DefaultIMU()
	model.AbsoluteYaw = true
	return model
}

type compass struct {
	*Headings
	heading  localization.Heading
	inertial localization.IMU
}

func (c *compass) measure(r random, t float64, robot moment) localization.Reading {
	c.heading.Yaw = wrap(robot.place.yaw + c.Offset + jumped(c.Jumps, t).yaw + r.normal(c.Noise))
	if c.StatesVariance {
		c.heading.Variance = c.Noise * c.Noise
	}
	if !c.AsIMU {
		return &c.heading
	}
	c.inertial = localization.IMU{HasYawRate: true, HasYaw: true, Yaw: c.heading.Yaw, YawVariance: c.heading.Variance}
	return &c.inertial
}
