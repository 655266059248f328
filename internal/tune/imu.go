package tune

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
)

// The parameters of an IMU that a rest can measure.
const (
	gyroBias         = "gyro_bias"
	gyroNoise        = "gyro_noise"
	accelerationBias = "acceleration_bias"
)

const (
	// blockLength is what readings at rest are averaged over. Noise is stated for one second.
	blockLength = time.Second
	// A bias takes this many blocks, and a noise level that many.
	fewestBlocks, fewestBlocksForNoise = 4, 20
	// nudge is how many of its usual deviations a block may be off before it counts as the robot being pushed or carried.
	nudge = 6
)

// block is a second of one quantity at rest.
type block struct {
	mean   float64
	jitter float64 // the variance that the readings' scatter gives the mean
}

// tuneIMUs measures each IMU's biases and noise while the robot stands.
func (t *tuner) tuneIMUs(rests []Drive) (changes []Change, tests []Test) {
	for sensor := range t.given.Setup.Sensors {
		turning := blocksOf(rests, sensor, func(r *localization.IMU) (float64, bool) { return r.YawRate, r.HasYawRate })
		speeding := blocksOf(rests, sensor, func(r *localization.IMU) (float64, bool) { return r.Acceleration, r.HasAcceleration })
		for _, bias := range []struct {
			name, what string
			blocks     []block
		}{{gyroBias, "turn rate at rest", turning}, {accelerationBias, "acceleration at rest", speeding}} {
			name := t.name(sensor, bias.name)
			if len(bias.blocks) < fewestBlocks || t.number(name+params.SigmaSuffix) == 0 {
				continue
			}
			change, test := t.measureBias(name, bias.blocks)
			test.Sensor, test.What = t.given.Setup.Sensors[sensor].Name, bias.what
			tests, t.measuredAtRest = append(tests, test), append(t.measuredAtRest, name)
			if test.Kept {
				changes = append(changes, change)
			}
		}
		if change, better := t.measureGyroNoise(t.name(sensor, gyroNoise), turning); better {
			changes, t.measuredAtRest = append(changes, change), append(t.measuredAtRest, change.Name)
		}
	}
	return changes, tests
}

// blocksOf divides one quantity of one IMU into blocks, less those in which the robot was disturbed.
func blocksOf(rests []Drive, sensor int, quantity func(*localization.IMU) (float64, bool)) (blocks []block) {
	for _, rest := range rests {
		var values []float64
		began := rest[0].Stamp
		for _, m := range rest {
			reading, isIMU := m.Reading.(*localization.IMU)
			if !isIMU || m.Sensor != sensor {
				continue
			}
			if m.Stamp.Sub(began) >= blockLength {
				if len(values) > 1 && slices.Min(values) < slices.Max(values) { // a stuck sensor shows no bias
					mean, variance := stat.MeanVariance(values, nil)
					blocks = append(blocks, block{mean, variance / float64(len(values))})
				}
				values, began = values[:0], m.Stamp
			}
			if value, has := quantity(reading); has && math.Abs(value) < 1e3 {
				values = append(values, value)
			}
		}
	}
	if len(blocks) == 0 {
		return nil
	}
	offsets := means(blocks)
	middle := stats.Median(offsets)
	for i := range offsets {
		offsets[i] = math.Abs(offsets[i] - middle)
	}
	limit := nudge * 1.48 * stats.Median(offsets) // 1.48 median deviations are one standard deviation
	return slices.DeleteFunc(blocks, func(b block) bool { return math.Abs(b.mean-middle) > limit })
}

func means(blocks []block) []float64 {
	values := make([]float64, len(blocks))
	for i, b := range blocks {
		values[i] = b.mean
	}
	return values
}

// measureBias takes the mean of the blocks, and tests each half of them against the mean of the other.
func (t *tuner) measureBias(name string, blocks []block) (Change, Test) {
	values := means(blocks)
	early, late := values[:len(values)/2], values[len(values)/2:]
	p, _ := t.given.Get(name)
	test := Test{
		Unit: p.Unit, Samples: len(values), Before: rootMeanSquare(values, p.Value.Double),
		After: math.Hypot(rootMeanSquare(early, stat.Mean(late, nil)), rootMeanSquare(late, stat.Mean(early, nil))) / math.Sqrt2,
	}
	test.Kept = test.After < test.Before*(1-margin)
	mean, deviation := stat.MeanStdDev(values, nil)
	value := toResolution(mean, deviation/math.Sqrt(float64(len(values))))
	return Change{Name: name, Value: value, Sigma: t.number(name + params.SigmaSuffix), AtRest: true}, test
}

// measureGyroNoise finds how much more the heading wanders in a second than the readings' jitter explains: the Allan variance
// at one second, less the jitter's share. Motion adds to it, so the level only rises, and only if both halves of the blocks agree.
func (t *tuner) measureGyroNoise(name string, blocks []block) (change Change, better bool) {
	if len(blocks) < fewestBlocksForNoise {
		return change, false
	}
	excess := func(blocks []block) (variance float64) {
		for i, b := range blocks[1:] {
			variance += (b.mean-blocks[i].mean)*(b.mean-blocks[i].mean)/2 - b.jitter
		}
		return variance / float64(len(blocks)-1)
	}
	given, half := t.number(name), len(blocks)/2
	better = min(excess(blocks[:half]), excess(blocks[half:])) > 2*given*given
	return Change{Name: name, Value: significant(math.Sqrt(excess(blocks)), 3), AtRest: true}, better
}
