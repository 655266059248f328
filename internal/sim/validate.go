package sim

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"landmark_ekf/internal/limits"
)

const (
	maxMagnitude = 1e8 // of a number whose field states no range
	maxDetectors = 32
	maxStalled   = 600 // s in all, for one sensor
)

func (s *Scenario) validate() error {
	if err := validateValue(reflect.ValueOf(*s), "", limits.Limits{}); err != nil {
		return err
	}
	switch {
	case s.Odometry == nil && s.IMU == nil && len(s.Detectors) == 0 && s.Pose == nil && s.GNSS == nil && s.Heading == nil && s.VisualOdometry == nil:
		return errors.New("the robot has no sensor: add at least \"odometry: {}\"")
	case s.Landmarks.Scatter > 0 && s.Landmarks.Area.empty():
		return errors.New("landmarks.area: scatter needs an area whose max lies beyond its min in x and y")
	case !slices.Contains([]string{"", Wall, Floor, Ceiling}, s.Landmarks.On):
		return fmt.Errorf("landmarks.on: %q is not wall, floor or ceiling", s.Landmarks.On)
	case s.Drive.Wander != nil && s.Drive.Wander.empty():
		return errors.New("drive.wander: max must lie beyond min in x and y")
	}
	return nil
}

func (a Area) empty() bool { return a.Max.X <= a.Min.X || a.Max.Y <= a.Min.Y }

// selfChecking is a part of a scenario whose fields constrain each other.
type selfChecking interface{ check() error }

func (w Window) check() error {
	if w.To < w.From {
		return fmt.Errorf("to (%g) is before from (%g)", w.To, w.From)
	}
	return nil
}

func (t Timing) check() error {
	stalled := 0.0
	for _, stall := range t.Stalls {
		stalled += stall.To - stall.From
	}
	if stalled > maxStalled {
		return fmt.Errorf("stalls last %g s in all, and the limit is %d s; use dropouts for longer gaps", stalled, maxStalled)
	}
	return nil
}

func (d Detector) check() error {
	if d.MinRange >= d.MaxRange {
		return fmt.Errorf("min_range (%g) must be less than max_range (%g)", d.MinRange, d.MaxRange)
	}
	if d.Measures != RangeAndBearing && d.Message != MRPT {
		return fmt.Errorf("message %s needs both range and bearing; use mrpt", d.Message)
	}
	if d.Camera != nil && d.Laser != nil {
		return errors.New("a detector is a camera or a laser, not both")
	}
	if d.OpticalAxes && d.Camera == nil && d.Message != LandmarkList && d.Message != PoseArray && d.Message != ArUco {
		return errors.New("optical_axes needs a message with positions: landmark_list, pose_array or aruco")
	}
	if slices.Contains([]string{"tf", "tf_static", "ground_truth", "base"}, d.Name) {
		return fmt.Errorf("name %q is taken by a topic or a frame of the bag", d.Name)
	}
	if strings.Trim(d.Name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" || d.Name != "" && d.Name[0] < 'a' {
		return fmt.Errorf("name %q must be a lower-case letter followed by letters, digits or _", d.Name)
	}
	return d.Timing.check()
}

// validateValue holds every number and choice to its field's tag.
func validateValue(v reflect.Value, path string, allowed limits.Limits) error {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			return validateValue(v.Elem(), path, allowed)
		}
	case reflect.Slice:
		for i := range v.Len() {
			if err := validateValue(v.Index(i), fmt.Sprintf("%s[%d]", path, i), allowed); err != nil {
				return err
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			tagged, err := limits.Parse(field.Tag)
			if err != nil {
				return fmt.Errorf("the declaration of %s: %w", field.Name, err)
			}
			if err := validateValue(value, strings.Trim(path+"."+name, "."), tagged); err != nil {
				return err
			}
		}
		if part, ok := v.Interface().(selfChecking); ok && part.check() != nil {
			return fmt.Errorf("%s: %w", path, part.check())
		}
	case reflect.String:
		if !allowed.AllowsChoice(v.String()) {
			return fmt.Errorf("%s: %q is not one of %s", path, v.String(), allowed.ChoicesText())
		}
	case reflect.Int, reflect.Float64:
		if !allowed.Bounded {
			allowed.Bounded, allowed.Min, allowed.Max = true, -maxMagnitude, maxMagnitude
		}
		if n := v.Convert(reflect.TypeFor[float64]()).Float(); !allowed.AllowsNumber(n) {
			return fmt.Errorf("%s: %g is outside %s", path, n, allowed.RangeText())
		}
	}
	return nil
}
