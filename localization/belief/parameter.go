package belief

import (
	"math"
	"reflect"
	"slices"

	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/reading"
)

// Prior is what is known of a calibration value before driving. A Sigma of 0 freezes it.
type Prior struct{ Value, Sigma float64 }

// Owner is the sensor that a calibration state or a noise level belongs to.
type Owner struct {
	Index    int
	Settings reading.Model
}

// parameter names something that is learnt. It has no name if no setting stands behind it.
type parameter struct {
	sensor     int
	name, unit string
}

// parameterAt reads the tags of the field of the owner's settings that a pointer points to. So a calibration value or
// a noise level is declared once, as that field.
func parameterAt[T Prior | float64](owner Owner, pointer *T) *parameter {
	tag := tagAt(reflect.ValueOf(owner.Settings).Elem(), reflect.ValueOf(pointer))
	return &parameter{owner.Index, tag.Get("param"), tag.Get("unit")}
}

func tagAt(settings, pointer reflect.Value) (tag reflect.StructTag) {
	for i := 0; i < settings.NumField() && tag == ""; i++ {
		if field := settings.Field(i); field.Addr().Equal(pointer) {
			tag = settings.Type().Field(i).Tag
		} else if field.Kind() == reflect.Struct {
			tag = tagAt(field, pointer)
		}
	}
	return tag
}

// in finds the parameter in a list, if it has a value there that a sensor could have.
func (p *parameter) in(list []Learnt) (Learnt, bool) {
	for _, l := range list {
		if l.Sensor == p.sensor && l.Name == p.name && num.Within(reading.MaxRange, l.Value, l.Sigma) {
			return l, true
		}
	}
	return Learnt{}, false
}

// AddNoiseLevel declares a noise level that starts at a standard deviation among the owner's settings.
func (b *Belief) AddNoiseLevel(owner Owner, sigma *float64, class noise.Class) noise.ID {
	p := parameterAt(owner, sigma)
	start, known := p.in(b.options.Start)
	if !known && b.options.AdaptiveNoise {
		start, _ = p.in(b.options.Resume)
	}
	b.noiseNames = append(b.noiseNames, p)
	return b.Noise.Add(noise.Prior{Class: class, Sigma: sigma, Start: start.Value, Floor: b.options.NoiseFloors[class]})
}

// AddNoisePair declares two noise levels that add up to one noise.
func (b *Belief) AddNoisePair(owner Owner, first, second *float64, class noise.Class) noise.Pair {
	return noise.Pair{b.AddNoiseLevel(owner, first, class), b.AddNoiseLevel(owner, second, class)}
}

// Learnt is a calibration or noise value as it stands. Name is that of the sensor's parameter that sets it.
type Learnt struct {
	Sensor       int
	Name, Unit   string
	Value, Sigma float64 // Sigma is 0 for a noise level
	Given        Prior   // where it started; Given.Sigma is 0 for a noise level
	IsNoise      bool
}

// Learnt lists the calibration and the noise levels that have names, by sensor.
func (b *Belief) Learnt() (list []Learnt) {
	for i, c := range b.calibrations {
		if state := b.calibrating[i]; c.name != "" {
			list = append(list, Learnt{c.sensor, c.name, c.unit, b.Value(state), math.Sqrt(max(b.Variance(state), 0)), c.prior, false})
		}
	}
	for i, p := range b.noiseNames {
		if id := noise.ID(i); p.name != "" {
			list = append(list, Learnt{p.sensor, p.name, p.unit, math.Sqrt(b.Noise.Variance(id)), 0, Prior{Value: b.Noise.Parameter(id)}, true})
		}
	}
	slices.SortStableFunc(list, func(a, b Learnt) int { return a.Sensor - b.Sensor })
	return list
}
