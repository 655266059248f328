package check

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization/kalman"
)

var lengthUnits = []struct {
	name, word string
	metres     float64
}{{"m", "metres", 1}, {"cm", "centimetres", 0.01}, {"mm", "millimetres", 0.001}}

// misfitting is the median miss beyond which sightings are no noisy view of still landmarks.
const misfitting = 0.2

// examineSightings finds the units, sign, mount and clock under which a sensor's landmarks stand still while the robot drives.
func (x *examination) examineSightings(sensor int) {
	all := x.record(sensor).sightings.kept
	if len(all) == 0 {
		return
	}
	stated := convention{length: 1, angle: 1, side: 1, shift: x.givenTimeOffset(sensor)}
	best := stated
	if x.bearingsAreDegrees(sensor) {
		best.angle /= degreesPerRadian
	}
	if pairs := revisits(all, x.motion); len(pairs) > 0 {
		// Two changes can undo each other, and each then seems needed. So together they must beat the set-up.
		if found := x.bestConvention(sensor, best, pairs); contestOf(best.misses(pairs, x.motion), found.misses(pairs, x.motion)).decisive() {
			best = found
		}
		if !x.settleClock(sensor, best.shift, func(shift float64) bool {
			other := best
			other.shift = shift
			return contestOf(other.misses(pairs, x.motion), best.misses(pairs, x.motion)).decisive()
		}) {
			return
		}
		if stats.Median(best.misses(pairs, x.motion)) > misfitting/4 && x.otherAxesFit(sensor, stated.misses(pairs, x.motion)) {
			return
		}
		best = x.reportConvention(sensor, stated, best, pairs)
	}
	if x.set.Setup.Estimator.Map != nil {
		x.examineFit(sensor, best)
	}
}

// bearingsAreDegrees needs no motion: no bearing in radians is beyond a full turn.
func (x *examination) bearingsAreDegrees(sensor int) bool {
	all, beyond, widest := x.record(sensor).sightings.kept, 0, 0.0
	for _, s := range all {
		if widest = max(widest, math.Abs(s.Bearing)); math.Abs(s.Bearing) > 2*math.Pi+0.1 {
			beyond++
		}
	}
	if beyond <= len(all)/10 {
		return false
	}
	x.blame(sensor, Finding{Error, Degrees, fmt.Sprintf("The bearings of sensor %s are in degrees", x.name(sensor)),
		fmt.Sprintf("%s of them are beyond 2π, and the widest is %.0f.", percent(beyond, len(all)), widest), "State their unit.", x.changeSensor(sensor, "angle_unit", params.Text("deg"))})
	return true
}

func (x *examination) bestConvention(sensor int, best convention, pairs []revisit) convention {
	few := make([]revisit, 0, 256)
	for i := 0; i < len(pairs); i += len(pairs)/cap(few) + 1 {
		few = append(few, pairs[i])
	}
	cost := func(c convention) float64 { return stat.Mean(c.misses(few, x.motion), nil) }
	// Smaller bearings are not tried: they would hide the sensor's noise, and so win wherever the robot drives straight.
	angles := []float64{best.angle}
	if x.set.Setup.Sensors[sensor].Adapter.AngleUnit == "deg" {
		angles = append(angles, degreesPerRadian)
	}
	for range 2 { // the clock and the rest each show more clearly once the other is right
		least := cost(best)
		for _, unit := range lengthUnits {
			for _, angle := range angles {
				for turn := range 8 {
					c := convention{unit.metres / x.metres(sensor), angle, float64(1 - turn/4*2), float64(turn%4) * math.Pi / 2, best.shift}
					if price := cost(c); price < 0.99*least {
						best, least = c, price
					}
				}
			}
		}
		best.shift = bestShift(func(shift float64) float64 { c := best; c.shift = shift; return cost(c) })
	}
	return best
}

// metres returns the length of the unit that the set-up states for a sensor.
func (x *examination) metres(sensor int) float64 {
	for _, unit := range lengthUnits {
		if unit.name == x.set.Setup.Sensors[sensor].Adapter.LengthUnit {
			return unit.metres
		}
	}
	return 1
}

// reportConvention reports each way in which best differs from stated, if the sightings clearly need it. It returns those that they do.
func (x *examination) reportConvention(sensor int, stated, best convention, pairs []revisit) convention {
	name := x.name(sensor)
	needs := func(undo func(*convention), correction string) (evidence string, needed bool) {
		without := best
		if undo(&without); without == best {
			return "", false
		}
		c := contestOf(without.misses(pairs, x.motion), best.misses(pairs, x.motion))
		if !c.decisive() {
			best = without
			return "", false
		}
		return fmt.Sprintf("In %d of %d pairs of sightings, a landmark seems to move by %s of its distance as the robot drives; %s, by %.1f %%. That is worse in %d.",
			c.wins, c.pairs, shareOfDistance(c.before), correction, 100*c.after, c.losses), true
	}
	if evidence, needed := needs(func(c *convention) { c.shift = stated.shift }, "with the stamps shifted"); needed {
		x.clockOffset(sensor, best.shift, evidence)
	}
	if evidence, needed := needs(func(c *convention) { c.yaw = 0 }, "with the sensor turned"); needed {
		mount := x.record(sensor).sightings.mount
		turned := [...]string{1: "a quarter turn left of", "half a turn from", "a quarter turn right of"}[int(math.Round(best.yaw/(math.Pi/2)))]
		x.blame(sensor, Finding{Error, TurnedMount, fmt.Sprintf("Sensor %s faces %s where its mount says", name, turned), evidence,
			"Correct its transform, or state its mount. A quarter turn may be an optical frame taken for a body frame.",
			x.changeSensor(sensor, "mount", numbers(mount.X, mount.Y, mount.Z, 0, 0, kalman.WrapAngle(mount.Yaw+best.yaw)))})
	}
	if evidence, needed := needs(func(c *convention) { c.side = 1 }, "with the bearings reversed"); needed {
		x.flippedBearings(sensor, evidence, "Reverse them, unless it is the odometry that has a left turn negative.")
	}
	if evidence, needed := needs(func(c *convention) { c.length = 1 }, "in that unit"); needed {
		x.wrongLengthUnit(sensor, best.length, evidence)
	}
	if evidence, needed := needs(func(c *convention) { c.angle = min(c.angle, 1) }, "in radians"); needed {
		x.blame(sensor, Finding{Error, Degrees, fmt.Sprintf("The bearings of sensor %s are in radians, not degrees", name), evidence,
			"State their unit.", x.changeSensor(sensor, "angle_unit", params.Text("rad"))})
	}
	return best
}

func shareOfDistance(miss float64) string {
	if miss >= maxMiss {
		return fmt.Sprintf("over %.0f %%", 100*maxMiss)
	}
	return fmt.Sprintf("%.0f %%", 100*miss)
}

func (x *examination) flippedBearings(sensor int, evidence, remedy string) {
	x.blame(sensor, Finding{Error, Flipped, fmt.Sprintf("The bearings of sensor %s are flipped", x.name(sensor)),
		evidence + " A landmark on the left must have a positive bearing, or a positive y.", remedy,
		x.changeSensor(sensor, "clockwise", params.Truth(!x.set.Setup.Sensors[sensor].Adapter.Clockwise))})
}

// wrongLengthUnit reports the unit in which a sensor's ranges grow by about a factor, if there is such a unit.
func (x *examination) wrongLengthUnit(sensor int, factor float64, evidence string) bool {
	for _, unit := range lengthUnits {
		if math.Abs(math.Log10(unit.metres/x.metres(sensor)/factor)) < 0.2 {
			typical := stats.MedianOf(x.record(sensor).sightings.kept, func(s seen) float64 { return s.Range })
			x.blame(sensor, Finding{Error, LengthUnit, fmt.Sprintf("The ranges of sensor %s are in %s", x.name(sensor), unit.word),
				fmt.Sprintf("A typical one reads as %.4g m. %s", typical, evidence), "State their unit.", x.changeSensor(sensor, "length_unit", params.Text(unit.name))})
			return true
		}
	}
	return false
}

// otherAxesFit reads the bag again under each setting whose mistake loses a part of the sighting, and reports the one that fits.
func (x *examination) otherAxesFit(sensor int, asStated []float64) bool {
	for _, other := range []struct {
		fault                   Fault
		parameter, value, title string
		remedy                  string
	}{
		{OpticalAxes, "axes", "optical", "Sensor %s gives optical axes in a body frame", "Have it name the camera's optical frame, which has z forward and y down, or state its axes."},
		{OpticalAxes, "axes", "body", "Sensor %s gives body axes, not optical ones", "State its axes, which have x forward and z up."},
		{Degrees, "angle_unit", "deg", "The bearings of sensor %s are in degrees", "State their unit."},
	} {
		if x.broken[sensor] {
			break
		}
		change := params.Change{Name: params.SensorParameter(x.name(sensor), other.parameter), Value: params.Text(other.value)}
		pairs := x.reread(sensor, change)
		after := stats.Median(convention{length: 1, angle: 1, side: 1}.misses(pairs, x.motion))
		if before := stats.Median(asStated); after < before/3 {
			x.blame(sensor, Finding{Error, other.fault, fmt.Sprintf(other.title, x.name(sensor)),
				fmt.Sprintf("Landmarks seem to move by %s of their distance as the robot drives; with this change, by %.1f %%.", shareOfDistance(before), 100*after),
				other.remedy, x.change(change.Name, change.Value)})
			return true
		}
	}
	return false
}

// reread returns a sensor's revisits under a changed set-up, or none if the bag cannot be read so.
func (x *examination) reread(sensor int, change params.Change) []revisit {
	set, err := x.set.With("check", change)
	if err != nil {
		return nil
	}
	// Without a map the estimator has nothing to do. Tags on /tf need it, to be told from other frames.
	if !strings.HasPrefix(x.stats[sensor].Type, "tf") {
		set.Setup.Estimator.Map = nil
	}
	options := replay.Options{Resolve: x.options.Resolve, Reserved: x.options.Reserved, Lenient: true}
	w := Watch(&options)
	w.origin = x.origin
	if _, err := replay.Run(x.playback.Path, set.Setup, options); err != nil {
		return nil
	}
	return revisits(w.record(sensor).sightings.kept, x.motion)
}
