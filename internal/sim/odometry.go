package sim

import (
	"cmp"
	"math"
	"math/cmplx"

	"landmark_ekf/localization"
)

// Odometry describes wheel or visual odometry. Its noise grows with the motion, so it reports none at rest.
type Odometry struct {
	Timing        `yaml:",inline"`
	DistanceNoise float64 `yaml:"distance_noise" range:"0,10"`  // m after driving 1 m; half as much sideways, on a holonomic base
	TurnNoise     float64 `yaml:"turn_noise" range:"0,10"`      // rad after turning 1 rad
	HeadingNoise  float64 `yaml:"heading_noise" range:"0,10"`   // rad after driving 1 m
	SpeedScale    float64 `yaml:"speed_scale" range:"1e-4,1e4"` // true distance over reported distance
	TurnScale     float64 `yaml:"turn_scale" range:"1e-4,1e4"`  // true turn over reported turn
	StrafeLoss    float64 `yaml:"strafe_loss" range:"-1,0.99"`  // share of the reported sideways motion that does not happen
	Curvature     float64 `yaml:"curvature" range:"-10,10"`     // rad/m of true turn that goes unreported
	SlipAngle     float64 `yaml:"slip_angle" range:"-3.2,3.2"`  // rad from the reported direction of travel to the true one
	// Slips are times when the wheels report motion that did not happen. SlipEvery adds a random one of about a second,
	// on average once in this many metres.
	Slips         []Slip    `yaml:"slips"`
	SlipEvery     float64   `yaml:"slip_every" range:"0,1e7"`
	Spikes        float64   `yaml:"spikes" range:"0,1"` // share of twists with an absurd turn rate
	Resets        []float64 `yaml:"resets"`             // times at which the pose restarts from zero
	DeadTwist     bool      `yaml:"dead_twist"`         // the twist is always zero
	NoPose        bool      `yaml:"no_pose"`            // there is only a twist
	NoTransform   bool      `yaml:"no_transform"`       // a bag has no transform from odom to the base
	OnlyTransform bool      `yaml:"only_transform"`     // a bag has that transform, and no odometry messages
	Tick          float64   `yaml:"tick" range:"0,1"`   // m: each wheel counts its way in whole steps of this
	Freezes       []Window  `yaml:"freezes"`            // it holds its pose, and reports no motion
	// Variance is stated for each part of the twist, and FrozenVariance in its place during a freeze, unless that is zero.
	Variance       float64 `yaml:"variance" range:"0,1e9"`
	FrozenVariance float64 `yaml:"frozen_variance" range:"0,1e9"`
}

// Slip is a velocity that the wheels report on top of the true one.
type Slip struct {
	Window  `yaml:",inline"`
	Forward float64 `yaml:"forward"` // m/s
	Turn    float64 `yaml:"turn"`    // rad/s
	Share   float64 `yaml:"share"`   // of the distance more, as from wheels that a load has made smaller
}

// DefaultOdometry returns calibrated odometry of ordinary quality.
func DefaultOdometry() *Odometry {
	return &Odometry{Timing: Timing{Rate: 20}, DistanceNoise: 0.01, TurnNoise: 0.015, HeadingNoise: 0.008, SpeedScale: 1, TurnScale: 1}
}

type odometer struct {
	*Odometry
	ground            Ground
	holonomic, visual bool
	last              place // as driven
	reported          place
	randomSlip        Slip
	uncounted         [2]float64 // m that the left and the right wheel have rolled beyond their last tick
	reading           localization.Odometry
}

func (o *odometer) measure(r random, t float64, robot moment) localization.Reading {
	period := 1 / o.Rate
	now := robot.driven
	if o.visual {
		now = robot.felt
	}
	arc := o.ground.along(robot.place, o.last.arcTo(now))
	o.last = now
	distance := cmplx.Abs(arc.move)

	told := motion{arc.move * cmplx.Rect(1/o.SpeedScale, -o.SlipAngle), (arc.turn - o.Curvature*real(arc.move)) / o.TurnScale}
	told.move = complex(real(told.move), imag(told.move)/(1-o.StrafeLoss))
	noise := r.normalPoint(o.DistanceNoise * math.Sqrt(distance))
	told.move += complex(real(noise), 0)
	if o.holonomic {
		told.move += complex(0, imag(noise)/2)
	}
	told.turn += r.normal(math.Sqrt(o.TurnNoise*o.TurnNoise*math.Abs(arc.turn) + o.HeadingNoise*o.HeadingNoise*distance))

	if o.SlipEvery > 0 && r.chance(distance/o.SlipEvery) {
		o.randomSlip = Slip{Window: Window{t, t + r.between(0.5, 1.5)}, Forward: real(robot.rolling.move) * r.between(0.1, 0.5), Turn: r.within(0.3)}
	}
	o.randomSlip.add(&told, t, period)
	for _, slip := range o.Slips {
		slip.add(&told, t, period)
	}
	if o.Tick > 0 {
		told = o.counted(told)
	}
	variance := o.Variance
	if during(o.Freezes, t) {
		told, variance = motion{}, cmp.Or(o.FrozenVariance, variance)
	}

	o.reported = o.reported.along(told)
	for _, reset := range o.Resets {
		if (Window{t - period, t}).holds(reset) {
			o.reported = place{}
		}
	}
	o.reading = localization.Odometry{HasPose: !o.NoPose, HasTwist: true, TwistVariance: localization.Twist{Forward: variance, Sideways: variance, Turn: variance}}
	if !o.NoPose {
		o.reading.Pose = o.reported.pose()
	}
	if !o.DeadTwist {
		o.reading.Twist = told.times(o.Rate).twist()
	}
	if r.chance(o.Spikes) {
		const absurd = 120 // rad/s
		o.reading.Twist.Turn = math.Copysign(absurd, told.turn)
	}
	return &o.reading
}

// counted returns a motion as the whole ticks of two wheels tell it.
func (o *odometer) counted(m motion) motion {
	const track = 0.4 // m between the wheels
	var rolled [2]float64
	for i, side := range [2]float64{-track / 2, track / 2} {
		o.uncounted[i] += real(m.move) + side*m.turn
		rolled[i] = o.Tick * math.Floor(o.uncounted[i]/o.Tick)
		o.uncounted[i] -= rolled[i]
	}
	return motion{complex((rolled[0]+rolled[1])/2, imag(m.move)), (rolled[1] - rolled[0]) / track}
}

func (s Slip) add(to *motion, t, period float64) {
	if s.holds(t) {
		to.move += complex(s.Forward*period+s.Share*real(to.move), 0)
		to.turn += s.Turn * period
	}
}
