package survey

import (
	"cmp"
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/offline/sparse"
)

// factor is one term of the cost: a function of the graph, and which step, sighting or other item it is for.
type factor struct {
	kind  kind
	index int32
}

type kind uint8

const (
	stepFactor kind = iota
	sightingFactor
	viewFactor
	fixFactor
	tieFactor
	givenFactor
	rangedFactor
	frameFactor
	calibrationFactor
	rulerFactor
)

var evaluators = [...]func(*graph, int, *residual){
	stepFactor: (*graph).step, sightingFactor: (*graph).sighting, viewFactor: (*graph).view, fixFactor: (*graph).fix, tieFactor: (*graph).tie,
	givenFactor: (*graph).given, rangedFactor: (*graph).ranged, frameFactor: (*graph).frame, calibrationFactor: (*graph).calibration,
	rulerFactor: (*graph).ruler,
}

// residual is a factor's value, predicted less measured, with its slopes and its noise.
type residual struct {
	*sparse.Equations
	rows  int
	value mat3.Vector
	noise [3]noise.Sum
	// drive has the levels of that noise, which is of the given class. It is nil where the noise is fixed.
	drive *drive
	class noise.Class
	// repeats is how many factors share the error, so that each counts for that much less.
	repeats float64
	// kernel is the NIS beyond which the cost grows only as a logarithm, like Cauchy's. Left at 0, it is that of a reading.
	kernel float64
}

// The kernel for each row of a reading, and that of a factor which has no outliers.
const readingKernel, gaussian = 1.5, math.MaxFloat64

func (r *residual) fixNoise(sigmas ...float64) {
	for r.rows = 0; r.rows < len(sigmas); r.rows++ {
		r.noise[r.rows] = noise.Sum{Variance: num.Square(sigmas[r.rows])}
	}
}

// addIdentity makes each row's slope by one unknown k, from a column on.
func (r *residual) addIdentity(column int, k float64) {
	for row := range r.rows {
		var slope mat3.Vector
		slope[row] = k
		r.Add(column+row, slope)
	}
}

// step holds the motion between two poses against the odometry, as a displacement at constant twist.
func (g *graph) step(index int, r *residual) {
	from, to := &g.poses[index-1], &g.poses[index]
	d, between := g.drives[to.drive], from.Between(to.Pose)
	forward, sideways, turn := geometry.Log(between)
	r.value = motion.Axes{forward, sideways, turn}.Minus(to.step.moved)
	r.rows, r.noise, r.drive, r.class = len(r.value), to.step.noise, d, noise.Process

	// Log divides the position, as a complex number, by the arc's factor.
	along, across, dAlong, dAcross := geometry.ArcFactors(turn)
	sin, cos := math.Sincos(from.Yaw)
	arc, log := complex(along, across), complex(forward, sideways)
	byX, byTurn := complex(cos, -sin)/arc, -log*complex(dAlong, dAcross)/arc
	slope := func(z complex128, turn float64) mat3.Vector { return mat3.Vector{real(z), imag(z), turn} }
	for c, column := range [...]mat3.Vector{
		slope(-byX, 0), slope(-1i*byX, 0), slope(-1i*log-byTurn, -1), slope(byX, 0), slope(1i*byX, 0), slope(byTurn, 1),
	} {
		r.Add(g.poseColumn(index-1)+c, column)
	}
	for i, state := range to.step.states {
		r.value = r.value.Minus(to.step.slopes[i].Times(d.belief.Value(state)))
		g.addState(to.drive, state, to.step.slopes[i].Times(-1), r)
	}
	g.inSensorUnits(to.drive, r)
}

// inSensorUnits scales a step's residual. A smaller map, or narrower bearings, would otherwise shrink the odometry's errors too,
// and least squares would take that for a better fit. Turns are in the units of the bearings. Distances are in those of
// the wheels, or of the ranges if the odometry is only a command: that errs by what the robot adds, and not by its own noise.
func (g *graph) inSensorUnits(drive int, r *residual) {
	d, stretch := g.drives[drive], 0
	for i := range d.landmarkSensors {
		stretch = cmp.Or(stretch, d.landmarkSensors[i].Stretch())
	}
	distance, u := 1.0, ruler{} // the factor, and its derivatives
	if i := slices.IndexFunc(g.rulers, func(u ruler) bool { return u.drive == drive }); i >= 0 && d.commanded {
		u = g.rulers[i]
		distance += u.excess(d)
	} else if d.speedScale != 0 && !d.commanded {
		distance = d.priors[d.speedScale] / d.belief.Value(d.speedScale)
		u.states[0], u.slopes[0] = d.speedScale, -distance/d.belief.Value(d.speedScale)
	}
	factors, value := mat3.Vector{distance, distance, 1}, r.value
	if stretch != 0 {
		factors[motion.Turn] += d.belief.Value(stretch)
	}
	for axis, factor := range factors {
		for c := range r.Slopes {
			r.Slopes[c][axis] *= factor
		}
		r.value[axis] *= factor
	}
	for i, state := range u.states {
		g.addState(drive, state, mat3.Vector{value[motion.Forward], value[motion.Sideways]}.Times(u.slopes[i]), r)
	}
	g.addState(drive, stretch, mat3.Vector{motion.Turn: value[motion.Turn]}, r)
}

// addState appends the slope by a state of the filter, if that is calibration which the problem may move.
func (g *graph) addState(drive, state int, slope mat3.Vector, r *residual) {
	if column := g.stateColumns[drive][state]; column != none {
		r.Add(column, slope)
	}
}

// reading evaluates the current measurement, at the pose that its drive's belief has been given.
func (g *graph) reading(at *instant, r *residual) {
	m, drive := &g.measurement, g.poses[at.pose].drive
	r.drive, r.class = g.drives[drive], noise.White
	r.value = m.Evaluate(r.drive.belief.Mean(), &m.H)
	r.rows, r.noise = m.H.Rows, m.White
	for c, state := range m.H.State[:m.H.Columns] {
		if state < belief.PoseStates {
			r.Add(g.poseColumn(at.pose)+state, m.H.Column[c])
		} else {
			g.addState(drive, state, m.H.Column[c], r)
		}
	}
}

func (g *graph) sighting(index int, r *residual) {
	s, m := &g.sightings[index], &g.measurement
	scan, p, v, column := &g.scans[s.scan], &g.places[s.place], &g.views[s.view], g.placeColumn(int(s.place))
	d := g.driveOf(&scan.instant)
	heightError := d.landmarkSensors[scan.sensor].HeightError()
	if heightError != 0 {
		d.belief.SetValue(heightError, d.priors[heightError]+p.heightError)
	}
	g.measure(s, p.at, m)
	g.reading(&scan.instant, r)
	r.Add(column, m.H.Column[belief.X].Times(-1)) // moving the landmark is moving the robot the other way
	r.Add(column+1, m.H.Column[belief.Y].Times(-1))
	for row := range r.rows {
		var slope mat3.Vector
		slope[row] = math.Sqrt(m.Bias[row].Variance / v.noise[row].Variance)
		r.value[row] += slope[row] * v.bias[row]
		r.Add(g.viewColumn(int(s.view))+row, slope)
	}
	if s.HasBearing {
		return
	}
	for c, state := range m.H.State[:m.H.Columns] {
		if state == heightError && state != 0 {
			r.Add(column+2, m.H.Column[c])
		}
	}
	r.value[0] += p.rangeBias
	r.Add(column+3, mat3.Vector{1})
}

// view is the prior of a view's bias. Its heavy tail lets all the sightings of a view be wrong at the price of one.
func (g *graph) view(index int, r *residual) {
	v := &g.views[index]
	first := &g.sightings[v.first]
	r.rows, r.value, r.drive, r.class = first.Rows(), mat3.Vector{v.bias[0], v.bias[1]}, g.driveOf(&g.scans[first.scan].instant), noise.Bias
	copy(r.noise[:], v.noise[:])
	r.addIdentity(g.viewColumn(index), 1)
}

// tieSigma is how far apart, in m, two tracks of one landmark may stay. With the heavy tail of the cost, a tie
// closes a gap of up to about five of the gap's own standard deviations, and several that agree close more.
const tieSigma, tieKernel = 0.04, 6

func (g *graph) tie(index int, r *residual) {
	t := g.ties[index]
	gap := g.places[t.a].at - g.places[t.b].at
	r.value, r.kernel = mat3.Vector{real(gap), imag(gap)}, tieKernel
	r.fixNoise(tieSigma, tieSigma)
	r.addIdentity(g.placeColumn(t.a), 1)
	r.addIdentity(g.placeColumn(t.b), -1)
}

func (g *graph) given(index int, r *residual) {
	p := &g.places[index]
	sigma := max(p.given.Sigma, g.config.MapSigma, minStepNoise)
	r.value = mat3.Vector{real(p.at) - p.given.X, imag(p.at) - p.given.Y}
	r.fixNoise(sigma, sigma)
	r.addIdentity(g.placeColumn(index), 1)
	r.kernel = tieKernel
}

// ranged is the prior of the two further unknowns of a landmark that is only ranged to.
func (g *graph) ranged(index int, r *residual) {
	p, heightSigma, biasSigma := &g.places[index], minStepNoise, minStepNoise
	d := g.drives[g.poses[p.anchor].drive]
	for i := range d.landmarkSensors {
		if model := &d.landmarkSensors[i]; model.ScaleStates()[0] != 0 && d.belief.Calibrates() {
			if biasSigma = max(biasSigma, model.Config().AnchorBias); model.HeightError() != 0 {
				heightSigma = max(heightSigma, d.belief.Prior(model.HeightError()).Sigma)
			}
		}
	}
	r.value = mat3.Vector{p.heightError, p.rangeBias}
	r.fixNoise(heightSigma, biasSigma)
	r.addIdentity(g.placeColumn(index)+2, 1)
	r.kernel = gaussian
}

// frame holds a drive's first pose where it is: firmly if that defines the frame, else just enough to keep the problem regular.
func (g *graph) frame(index int, r *residual) {
	const loosePosition, looseYaw = 100, 3 // m, rad
	d := g.drives[index]
	position, yaw := float64(loosePosition), float64(looseYaw)
	switch {
	case d.start != nil:
		r.value, position, yaw = geometry.Difference(g.poses[d.first].Pose, *d.start), g.config.InitialSigmaXY, g.config.InitialSigmaYaw
	case d.frame == index && d.hasYawFix:
		position = minStepNoise
	case d.frame == index:
		position, yaw = minStepNoise, minStepNoise
	}
	r.fixNoise(position, position, yaw)
	r.addIdentity(g.poseColumn(d.first), 1)
}

func (g *graph) calibration(index int, r *residual) {
	c := g.calibrations[index]
	d := g.drives[c.drive]
	r.value[0], r.kernel = d.belief.Value(c.state)-d.priors[c.state], gaussian
	variance := d.belief.Variance(c.state)
	// Each step biases the stretch a little, and on a straight road hardly anything else speaks of it. So its prior grows with them.
	const unbiasedSteps = 1000
	for i := range d.landmarkSensors {
		if c.state == d.landmarkSensors[i].Stretch() {
			variance /= max(float64(d.end-d.first)/unbiasedSteps, 1)
		}
	}
	r.fixNoise(math.Sqrt(variance))
	r.addIdentity(g.stateColumns[c.drive][c.state], 1)
}
