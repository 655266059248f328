package statefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"landmark_ekf/localization"
	"landmark_ekf/localization/reading"
)

const (
	formatVersion = 1
	maxBytes      = 1 << 20 // twice what the most sensors need
)

// contents is the file, as JSON. Lengths are in m, angles in rad and stamps in ns.
type contents struct {
	Format int `json:"format"`
	// Place is a digest of all that the pose and the datum depend on.
	Place   string        `json:"place"`
	Pose    *savedPose    `json:"pose,omitempty"`
	Datum   *savedDatum   `json:"datum,omitempty"`
	Sensors []savedSensor `json:"sensors"`
}

type savedPose struct {
	Stamp      localization.Time       `json:"stamp"`
	InMap      [3]float64              `json:"in_map"` // x, y, yaw
	Covariance localization.Covariance `json:"covariance"`
	Twist      [3]float64              `json:"twist"` // forward, sideways, turn
	InOdometry *[3]float64             `json:"in_odometry,omitempty"`
}

type savedDatum struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
	Altitude  float64 `json:"altitude"`
	Yaw       float64 `json:"yaw"`
}

type savedSensor struct {
	Name string `json:"name"`
	// Setup is a digest of all that its calibration depends on.
	Setup  string       `json:"setup"`
	Learnt []savedValue `json:"learnt"`
}

type savedValue struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Sigma float64 `json:"sigma,omitempty"`
	// Given is the parameter that learning started from. If the user changes that, the new value counts.
	Given float64 `json:"given"`
}

func decode(r io.Reader) (*contents, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("it is over the limit of %d MB", maxBytes>>20)
	}
	c := new(contents)
	switch err := json.Unmarshal(data, c); {
	case c.Format != 0 && c.Format != formatVersion: // another format may well not fit these fields
		return nil, fmt.Errorf("it has format %d, and this version reads format %d", c.Format, formatVersion)
	case err != nil:
		return nil, err
	case c.Format == 0:
		return nil, errors.New("it states no format")
	case c.Pose != nil && !c.Pose.isSound():
		return nil, errors.New("its pose is not a place on Earth with a covariance")
	}
	return c, nil
}

func (p *savedPose) isSound() bool {
	c := &p.Covariance
	return reading.ValidPose(asPose(p.InMap)) && (p.InOdometry == nil || reading.ValidPose(asPose(*p.InOdometry))) &&
		reading.ValidVariances(c[0][0], c[1][1], c[2][2])
}

func asPose(v [3]float64) localization.Pose { return localization.Pose{X: v[0], Y: v[1], Yaw: v[2]} }

func fromPose(p localization.Pose) [3]float64 { return [3]float64{p.X, p.Y, p.Yaw} }
