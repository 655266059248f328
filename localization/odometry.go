package localization

import "math"

// OdometryConfig describes wheel or visual odometry. Each noise is where learning starts.
type OdometryConfig struct {
	DistanceNoise        float64 `param:"distance_noise" unit:"m/√m" range:"0.000001,10" live:"true" help:"Random error in distance after driving 1 m."`
	DistanceNoiseInTurns float64 `param:"distance_noise_in_turns" unit:"m/√rad" range:"0.000001,10" live:"true" help:"Random error in distance after turning 1 rad."`
	SidewaysNoise        float64 `param:"sideways_noise" unit:"m/√m" range:"0.000001,10" live:"true" help:"Random sideways slip after driving 1 m."`
	SidewaysNoiseInTurns float64 `param:"sideways_noise_in_turns" unit:"m/√rad" range:"0.000001,10" live:"true" help:"Random sideways slip after turning 1 rad."`
	HeadingNoise         float64 `param:"heading_noise" unit:"rad/√m" range:"0.000001,10" live:"true" help:"Random error in heading after driving 1 m."`
	HeadingNoiseInTurns  float64 `param:"heading_noise_in_turns" unit:"rad/√rad" range:"0.000001,10" live:"true" help:"Random error in heading after turning 1 rad."`
	SpeedWander          float64 `param:"speed_wander" unit:"m/s" range:"0.000001,10" live:"true" help:"Error in speed that lasts some seconds."`
	SpeedWanderShare     float64 `param:"speed_wander_share" range:"0.000001,10" live:"true" help:"Error in speed that lasts some seconds, as a share of the speed."`

	SpeedScale   Prior `param:"speed_scale" range:"0.1,10" help:"True distance over reported distance."`
	TurnScale    Prior `param:"turn_scale" range:"0.01,10" help:"True turn over reported turn."`
	Curvature    Prior `param:"curvature" unit:"rad/m" range:"-10,10" help:"How much the robot veers left while it reports driving straight."`
	TurnBias     Prior `param:"turn_bias" unit:"rad/s" range:"-1,1" help:"How fast the reported heading drifts left with time, as where the driver takes it from a gyro."`
	TurnSlowdown Prior `param:"turn_slowdown" unit:"m/rad" range:"-10,10" help:"Distance lost to slip for each radian turned."`
	SlipAngle    Prior `param:"slip_angle" unit:"rad" range:"-1,1" help:"How far left of its x axis the base really travels."`
	Lead         Prior `param:"lead" unit:"s" range:"-2,2" help:"How long odometry runs ahead of the motion. Only the first odometry's counts. Unless frozen, its sigma widens for odometry that repeats the commanded velocity."`
}

// DefaultOdometry returns the settings that suit any odometry.
func DefaultOdometry() *OdometryConfig {
	return &OdometryConfig{
		DistanceNoise: 0.008, DistanceNoiseInTurns: 0.015, SidewaysNoise: 0.008, SidewaysNoiseInTurns: 0.005,
		HeadingNoise: 0.005, HeadingNoiseInTurns: 0.01, SpeedWander: 0.004, SpeedWanderShare: 0.015,
		SpeedScale: Prior{1, 0.06}, TurnScale: Prior{1, 0.12}, Curvature: Prior{0, 0.018},
		TurnBias: Prior{0, 0.003}, TurnSlowdown: Prior{0, 0.1}, SlipAngle: Prior{0, 0.05}, Lead: Prior{0, 0.01},
	}
}

const (
	speedWanderTime = 8.0 // s
	// commandedLeadSigma is the doubt in the lead of odometry that echoes the command, in s. Motors take time to obey.
	commandedLeadSigma = 0.4
	// Its noise is at least this, in m/√s and rad/√s, and in rad for the root of each rad/s by which the command steps.
	commandedSpeedNoise, commandedTurnNoise, swerveNoise = 0.02, 0.015, 0.05
)

// odometry is the model of an OdometryConfig.
type odometry struct {
	motionSensor
	config OdometryConfig

	speedScale, turnScale, curvature, turnBias, turnSlowdown, slipAngle, wander int // states
	noise                                                                       [channels][2]int
	wanderNoise                                                                 [2]int

	echo       echo
	poseMoves  motion // how far the pose has ever been seen to move and turn
	unmeasured [channels]bool
	memory     rewindable[odometryMemory]
}

type odometryMemory struct {
	leadWidened bool
	wanderFaded float64 // correlation lengths since the wander was last judged
	wander      noise
}

func (c *OdometryConfig) newSensor(f *filter, index int) sensor {
	o := &odometry{motionSensor: motionSensor{filter: f, index: index}, config: *c}
	f.checkpoints.parts = append(f.checkpoints.parts, &o.memory, &o.steady)
	if f.slip == 0 { // the first odometry defines the filter's frame and clock
		o.slipAngle = f.addCalibration(index, "slip_angle", "rad", c.SlipAngle)
		f.slip, f.lead = o.slipAngle, f.addCalibration(index, "lead", "s", c.Lead)
	}
	return o
}

func (o *odometry) retune(config SensorConfig) { assign(&o.config, config) }

func (o *odometry) join() {
	f, c := o.filter, &o.config
	o.speedScale = f.addCalibration(o.index, "speed_scale", "", c.SpeedScale)
	o.turnScale = f.addCalibration(o.index, "turn_scale", "", c.TurnScale)
	o.curvature = f.addCalibration(o.index, "curvature", "rad/m", c.Curvature)
	o.turnBias = f.addCalibration(o.index, "turn_bias", "rad/s", c.TurnBias)
	o.turnSlowdown = f.addCalibration(o.index, "turn_slowdown", "m/rad", c.TurnSlowdown)
	if o.slipAngle == 0 {
		o.slipAngle = f.addCalibration(o.index, "slip_angle", "rad", c.SlipAngle)
	}
	o.wander = f.addState(0, 1)
	level := func(name, unit string, given *float64) int {
		return f.addLevel(o.index, name, unit, given, motionNoise)
	}
	o.noise = [channels][2]int{
		{level("distance_noise", "m/√m", &c.DistanceNoise), level("distance_noise_in_turns", "m/√rad", &c.DistanceNoiseInTurns)},
		{level("sideways_noise", "m/√m", &c.SidewaysNoise), level("sideways_noise_in_turns", "m/√rad", &c.SidewaysNoiseInTurns)},
		{level("heading_noise", "rad/√m", &c.HeadingNoise), level("heading_noise_in_turns", "rad/√rad", &c.HeadingNoiseInTurns)},
	}
	o.wanderNoise = [2]int{level("speed_wander", "m/s", &c.SpeedWander), level("speed_wander_share", "", &c.SpeedWanderShare)}
	f.sources = append(f.sources, o)
	if f.wheels == nil {
		f.wheels = o
	}
}

func (o *odometry) accept(stamp Time, reading Reading) {
	r, ok := reading.(*Odometry)
	if !ok || !r.valid() {
		o.filter.report(o.index, stamp, Invalid)
		return
	}
	if o.track.empty() {
		o.join()
		if o.filter.wheels == o {
			o.filter.startFrom(stamp, r)
		}
	}
	used := *r
	if !used.HasTwist {
		used.Twist, used.TwistVariance = Twist{}, Twist{}
	}
	// A twist that the driver marks as unused is not measured, unless the pose shows it. Sideways, it is simply zero.
	twist, variance := &used.Twist, &used.TwistVariance
	o.unmeasured[forward] = dropUnused(&twist.Forward, &variance.Forward) && o.poseMoves[forward] == 0
	o.unmeasured[turn] = dropUnused(&twist.Turn, &variance.Turn) && o.poseMoves[turn] == 0
	dropUnused(&twist.Sideways, &variance.Sideways)
	o.echo.hear(used.Twist)
	o.record(stamp, &used, o)
}

func dropUnused(rate, variance *float64) (unused bool) {
	if unused = *variance >= UnusedVariance; unused {
		*rate, *variance = 0, 0
	}
	return unused
}

func (r *Odometry) valid() bool {
	t, v := &r.Twist, &r.TwistVariance
	return (r.HasPose || r.HasTwist) && (!r.HasPose || r.Pose.valid()) &&
		(!r.HasTwist || within(maxRate, t.Forward, t.Sideways, t.Turn) && validVariances(v.Forward, v.Sideways, v.Turn))
}

func (o *odometry) calibrate(moved *motion, span float64) {
	f := o.filter
	ahead, aside, about := moved[forward], moved[sideways], moved[turn]
	scale := f.value(o.speedScale)
	moved[forward] = scale*ahead + f.value(o.turnSlowdown)*slowing(ahead, about) + f.value(o.wander)*o.wanderOver(ahead, span)
	moved[sideways] = scale*aside + (f.value(o.slipAngle)-f.value(f.slip))*ahead
	moved[turn] = f.value(o.turnScale)*about + f.value(o.curvature)*ahead - f.value(o.turnBias)*o.drifting(about, span)
}

// drifting is for how long the heading may have drifted. One that stands quite still, or is only commanded, has no gyro behind it.
func (o *odometry) drifting(about, span float64) float64 {
	if about == 0 || o.echo.commanded() {
		return 0
	}
	return span
}

// slowing is the distance lost for each m/rad of turn slowdown. It fades out where the robot turns on the spot.
func slowing(ahead, about float64) float64 {
	if about == 0 {
		return 0
	}
	return -math.Abs(about) * ahead / (math.Abs(ahead) + 0.02*math.Abs(about) + 1e-12)
}

func (o *odometry) increment(from, to Time, into *increment) bool {
	var p progress
	if !o.track.between(from, to, &p) {
		return false
	}
	f, span := o.filter, to.secondsSince(from)
	o.reported = p.moved
	sure, commanded := p.moved, o.echo.commanded()
	for c := 0; c < channels && !commanded; c++ {
		sure[c] = o.steady.now.sure(&o.track, c, p.moved[c], span)
	}
	distance, turned := length(sure[forward], sure[sideways]), math.Abs(sure[turn])
	wander := o.wanderOver(p.moved[forward], span)
	if commanded { // nothing measures how well the motors obey, and they do so least when the command changes
		moving := span * min(1, (distance+turned)/span/0.02)
		p.doubt[forward] += square(commandedSpeedNoise) * moving
		p.doubt[turn] += square(commandedTurnNoise)*moving + square(swerveNoise)*max(p.swerved, 0)
	}
	o.calibrate(&p.moved, span)
	for c := range channels {
		into[c].begin(p.moved[c], p.doubt[c])
		o.addNoise(&into[c].noise, c, &p, span, &o.noise[c], distance, turned)
		into[c].known = !o.unmeasured[c]
	}
	ahead, aside, about := &into[forward], &into[sideways], &into[turn]
	ahead.depend(o.speedScale, sure[forward])
	ahead.depend(o.turnSlowdown, slowing(sure[forward], sure[turn]))
	ahead.depend(o.wander, wander)
	aside.depend(o.speedScale, sure[sideways])
	if o.slipAngle != f.slip {
		aside.depend(o.slipAngle, sure[forward])
		aside.depend(f.slip, -sure[forward])
	}
	about.depend(o.turnScale, sure[turn])
	about.depend(o.curvature, sure[forward])
	about.depend(o.turnBias, -o.drifting(o.reported[turn], span))
	about.slips = true
	return true
}

// creep is the speed, in m/s, below which a robot is all but still.
const creep = 0.01

// wanderAt is the lasting error in speed during a motion. Wheels that report no travel have none.
func (o *odometry) wanderAt(ahead, span float64) noise {
	speed := ahead / span
	return o.filter.mix(o.wanderNoise, min(1, square(speed/creep)), square(speed))
}

// wanderOver is the standard deviation of the distance that wanderAt's error adds. Every estimate needs it,
// and going through wanderAt would make an odometry step a seventh slower.
func (o *odometry) wanderOver(ahead, span float64) float64 {
	levels := o.filter.levels.now
	return math.Sqrt(levels[o.wanderNoise[0]].variance*min(span*span, square(ahead/creep)) + levels[o.wanderNoise[1]].variance*ahead*ahead)
}

func (o *odometry) advanced(from, to Time, moved motion) {
	f, memory, span := o.filter, &o.memory.now, to.secondsSince(from)
	f.belief.fade(o.wander, span/speedWanderTime)
	if moved[forward] != 0 {
		memory.wander = o.wanderAt(moved[forward], span)
		memory.wanderFaded += span / speedWanderTime
	}
	if !memory.leadWidened && o.echo.commanded() && o.slipAngle == f.slip && f.layout.terms[f.lead].given.Sigma > 0 {
		memory.leadWidened = true
		*f.belief.at(f.lead, f.lead) += square(commandedLeadSigma)
	}
}

func (o *odometry) judge() {
	memory := &o.memory.now
	o.filter.learn(&memory.wander, o.filter.stateEvidence(o.wander, 1, min(memory.wanderFaded, 1)))
	memory.wanderFaded = 0
}
