package sim

import (
	"math"
	"math/cmplx"
)

// Laser makes a bag hold a Detector's raw scans, in which the landmarks are upright cylinders or strips of tape.
// The detector gives the field of view, the range and its noise. The reading of an event is still what a perfect
// front end would find.
type Laser struct {
	Beams  int     `yaml:"beams" range:"2,100000"`
	Radius float64 `yaml:"radius" range:"0.001,10"` // m: of each landmark, or half the width of its tape
	Tape   bool    `yaml:"tape"`                    // a landmark is flat, and faces along its yaw
	Walls  *Area   `yaml:"walls,omitempty"`
	// Bright is the intensity of a landmark, and Dull the most of a wall. If both are 0, a scan has no intensities.
	Bright     float64 `yaml:"bright" range:"0,1e8"`
	Dull       float64 `yaml:"dull" range:"0,1e8"`
	Instant    bool    `yaml:"instant"`   // every beam is taken at the stamp
	Clockwise  bool    `yaml:"clockwise"` // its angles fall from beam to beam
	UpsideDown bool    `yaml:"upside_down"`
}

// DefaultLaser returns one that has no intensities, among poles.
func DefaultLaser() *Laser { return &Laser{Beams: 1080, Radius: 0.1} }

// Scan is one sweep, in the laser's own frame.
type Scan struct {
	FirstAngle, AngleStep float64   // rad
	TimeStep              float64   // s
	Ranges, Intensities   []float64 // a beam that meets nothing has an infinite range
}

// Scan casts the beams of the laser with this sensor index, for the current event. It reuses the slices of into.
func (s *Simulation) Scan(sensor int, into *Scan) {
	src := s.sources[sensor]
	d, start := src.instrument.(*scanner), (float64(src.ticks-1)+src.phase)/src.Rate
	l := d.Laser
	into.FirstAngle, into.AngleStep, into.TimeStep = -d.FieldOfView/2, d.FieldOfView/float64(l.Beams), d.sweepTime()/float64(l.Beams)
	if l.Clockwise {
		into.FirstAngle, into.AngleStep = -into.FirstAngle, -into.AngleStep
	}
	into.Ranges, into.Intensities = into.Ranges[:0], into.Intensities[:0]
	for i := range l.Beams {
		t, angle := start+float64(i)*into.TimeStep, into.FirstAngle+float64(i)*into.AngleStep
		if l.UpsideDown {
			angle = -angle
		}
		from := d.trulyAt(s.world.at(t).place)
		distance, onLandmark := d.cast(t, from.at, cmplx.Rect(1, from.yaw+angle))
		if distance += src.noise.normal(d.RangeNoise); distance > d.MaxRange {
			distance = math.Inf(1)
		}
		into.Ranges = append(into.Ranges, distance)
		if intensity := l.Dull * src.noise.between(0.2, 1); onLandmark && l.Bright > 0 {
			into.Intensities = append(into.Intensities, l.Bright*src.noise.between(0.9, 1))
		} else if l.Bright+l.Dull > 0 {
			into.Intensities = append(into.Intensities, intensity)
		}
	}
}

// sweepTime returns how long a scan takes, in s. A mirror turns once for each.
func (d *Detector) sweepTime() float64 {
	if d.Laser == nil || d.Laser.Instant {
		return 0
	}
	return d.FieldOfView / (2 * math.Pi) / d.Rate
}

// cast follows a beam with a unit direction to the first thing that it meets.
func (s *scanner) cast(t float64, from, direction complex128) (distance float64, onLandmark bool) {
	l := s.Laser
	distance = math.Inf(1)
	if w := l.Walls; w != nil {
		leaves := func(at, step, low, high float64) float64 { return max((low-at)/step, (high-at)/step) }
		distance = min(leaves(real(from), real(direction), w.Min.X, w.Max.X), leaves(imag(from), imag(direction), w.Min.Y, w.Max.Y))
	}
	for _, i := range s.near {
		centre := (s.posts[i].position(t) - from) * cmplx.Conj(direction) // along the beam, and to its left
		if real(centre) < 0 || math.Abs(imag(centre)) > l.Radius || s.hidden(t, from, s.posts[i].position(t)) {
			continue
		}
		hit := real(centre) - math.Sqrt(l.Radius*l.Radius-imag(centre)*imag(centre))
		if l.Tape {
			const thickness = 1e-4 // m: it lies before its wall
			normal := cmplx.Rect(1, s.posts[i].yaw) * cmplx.Conj(direction)
			if math.Abs(imag(centre)) > -l.Radius*real(normal) {
				continue
			}
			hit = real(centre) + imag(centre)*imag(normal)/real(normal) - thickness
		}
		if hit < distance {
			distance, onLandmark = hit, true
		}
	}
	return distance, onLandmark
}
