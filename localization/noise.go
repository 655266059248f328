package localization

// Noise levels are learnt by Fisher scoring of variance components (Förstner 1979, done recursively). After an update,
// a noise that the filter modelled with unit variance has a posterior mean m and variance v. If its level is right, m²
// averages 1-v; if m² runs above that, the level is too low.

const (
	// maxInformation is the most weight that a learnt level gains, in independent samples, so that it can still change.
	maxInformation = 150.0
	// maxSurprise caps what one sample can teach, in variances, so that outliers do not pass for noise.
	maxSurprise = 20.0
	// maxLevelRise is how far above its parameter a standard deviation may climb, as a factor.
	maxLevelRise = 50
)

// temper is how a kind of noise level learns.
type temper struct {
	information float64 // the weight of its parameter, in independent samples
	// floor is how far below the parameter the standard deviation may fall, as a factor. A map that is still bending hides
	// errors, and hindsight averages away all but the longest lasting, so a survey and a smoother have their own.
	floor, hindsightFloor float64
}

var (
	motionNoise  = temper{0.7, 0.05, 1}
	whiteNoise   = temper{2, 0.02, 0.02}
	lastingNoise = temper{6, 0.04, 0.5}
	// Dead reckoning can show that fixes wander more than they state, but hardly that they wander less.
	statedLastingNoise = temper{6, 1, 1}
)

// levelSpec declares a noise level.
type levelSpec struct {
	sensor     int
	name, unit string
	given      *float64 // the parameter, as a standard deviation
	was        float64  // its value when learning began
	inherited  float64  // where learning began, if not at the parameter
	temper
}

// level is a noise level as it stands.
type level struct {
	variance    float64
	information float64
	unjudged    float64 // process noise of this level that no witness has yet been asked about
	channel     int     // which that went into
}

func (s *levelSpec) start() level {
	if s.inherited > 0 {
		return level{variance: square(s.inherited), information: maxInformation / 2}
	}
	return level{variance: square(*s.given), information: s.information}
}

// addLevel appends a noise level, and returns its index.
func (f *filter) addLevel(sensor int, name, unit string, given *float64, how temper) int {
	if f.survey != nil || f.belief.tape != nil && how == lastingNoise {
		how.floor = how.hindsightFloor
	}
	inherited, _ := f.inheritedValue(sensor, name)
	f.layout.levels = append(f.layout.levels, levelSpec{sensor, name, unit, given, *given, inherited, how})
	f.fillLayout()
	return len(f.layout.levels) - 1
}

// retuneLevels starts again each level whose parameter has changed.
func (f *filter) retuneLevels() {
	for i := range f.layout.levels {
		spec := &f.layout.levels[i]
		if spec.was == *spec.given {
			continue
		}
		spec.was, f.levels.now[i] = *spec.given, spec.start()
		for _, saved := range f.levels.saved {
			if i < len(saved) {
				saved[i] = spec.start()
			}
		}
	}
}

// evidence is what an update says of a noise of unit variance.
type evidence struct {
	squared   float64 // its posterior mean, squared
	explained float64 // the variance that the update removed
	weight    float64 // 1 for an independent sample
}

// teach adjusts a level that made up the given share of a noise.
func (f *filter) teach(index int, share float64, e evidence) {
	if !f.config.AdaptiveNoise || !(e.explained > 0) {
		return
	}
	l, spec := &f.levels.now[index], &f.layout.levels[index]
	sensitivity := share * e.explained
	l.information = min(l.information+e.weight*sensitivity*sensitivity, maxInformation)
	surprise := min(e.squared, maxSurprise*e.explained) - e.explained
	learnt := l.variance * (1 + e.weight*share*surprise/l.information)
	l.variance = min(max(learnt, square(spec.was*spec.floor)), square(spec.was*maxLevelRise))
}

// noise is a variance made of up to two learnt levels and a fixed part.
type noise struct {
	variance float64
	level    [2]int
	part     [2]float64
}

// include adds two levels to a noise, each scaled by its shape.
func (f *filter) include(n *noise, levels *[2]int, first, second float64) {
	first, second = first*f.levels.now[levels[0]].variance, second*f.levels.now[levels[1]].variance
	n.variance += first + second
	n.level[0], n.level[1], n.part[0], n.part[1] = levels[0], levels[1], first, second
}

// mix returns the noise of two levels, each scaled by its shape.
func (f *filter) mix(levels [2]int, first, second float64) (n noise) {
	f.include(&n, &levels, first, second)
	return n
}

// unlearnt is the weight that a sensor's own claim about its noise keeps, as evidence on the levels comes in.
func (f *filter) unlearnt(levels *[2]int) float64 {
	return square(motionNoise.information / max(f.levels.now[levels[0]].information, f.levels.now[levels[1]].information))
}

// learn shares evidence about a noise among its levels.
func (f *filter) learn(n *noise, e evidence) {
	for i, part := range n.part {
		if part > 0 {
			f.teach(n.level[i], part/n.variance, e)
		}
	}
}

// stateEvidence reads the evidence from a state whose prior has zero mean and the given variance.
func (f *filter) stateEvidence(state int, prior, weight float64) evidence {
	return evidence{square(f.value(state)) / prior, 1 - f.belief.variance(state)/prior, weight}
}
