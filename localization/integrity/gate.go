package integrity

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

// Dead reckoning errs with heavier tails than any sensor, so the first readings after a stretch of it get special care.
const (
	waryYaw      = 0.03 // rad of drift that make such a stretch
	waryReadings = 4
	lenientGate  = 4.0 // widens the gate for a surprise that repeats
	// slipSurprise is the normalized innovation squared, for each row, beyond which the stretch held a slip.
	slipSurprise = 2.5
	// The most that is allowed for a slip while everything is refused: in rad, and as a share of the distance driven.
	slipYaw, slipShare = 0.15, 0.3
)

// gateWatch keeps the outlier gate from locking the filter out.
type gateWatch struct {
	wary    int  // readings left that get special care
	slipped bool // one of them showed a slip

	// The rest is since the last correction.
	surprised         bool
	surprise          int // the landmark last refused
	refusals, refuser int // refusals that repeated, and the last one's landmark
	several           bool
	firstRefusal      geometry.Time
	loosened          float64 // share of the allowance for slip that has been added
}

func (g *gateWatch) noteDrift(yawVariance float64) {
	if yawVariance > waryYaw*waryYaw {
		g.wary = waryReadings
	}
}

func (g *gateWatch) noteRefusal(landmark int, now geometry.Time) {
	g.several = g.several || g.refusals > 0 && g.refuser != landmark
	if g.refuser = landmark; g.refusals == 0 {
		g.firstRefusal = now
	}
	g.refusals++
}

func (g *gateWatch) noteCorrection() {
	*g = gateWatch{wary: max(g.wary-1, 0), slipped: g.slipped && g.wary > 1}
}

// leniency scales the gate. A surprise may be the truth or a misread id: it is refused once, and believed when it comes again.
func (g *gateWatch) leniency(landmark int) float64 {
	if g.wary > 0 && (g.refusals > 0 || g.surprised && g.surprise == landmark) {
		return lenientGate
	}
	return 1
}

// followsSlip reports whether a reading corrects a slip. That is a rare event, and would teach calibration a false lesson.
func (g *gateWatch) followsSlip(nisPerRow float64) bool {
	g.slipped = g.wary > 0 && (g.slipped || nisPerRow > slipSurprise)
	return g.slipped
}

// allowForSlip widens the pose's covariance while every sighting is refused, as far as a slip over the distance since the last
// correction could explain. Otherwise one slip with a single landmark in view would shut the gate for good.
func (g *gateWatch) allowForSlip(f *filter.Filter, travelled float64) {
	if g.refusals < 2 || g.refuser < 0 {
		return
	}
	ramp := 2.0 // s: one landmark may itself be at fault, but several hardly are
	if g.several {
		ramp = 0.5
	}
	share := min(num.Square(f.Time().SecondsSince(g.firstRefusal)/ramp), 1)
	added, reach := share-g.loosened, min(travelled, 3)
	g.loosened = share
	sin, cos := math.Sincos(f.Belief.Value(belief.Yaw))
	var slip mat3.Matrix
	slip.AddOuter(added*num.Square(slipShare*reach), mat3.Vector{cos, sin, 0})
	slip.AddOuter(added*num.Square(slipYaw), mat3.Vector{-sin * reach / 2, cos * reach / 2, 1})
	slip.AddOuter(added*num.Square(slipYaw), mat3.Vector{belief.Yaw: 1})
	f.Belief.AddPoseNoise(&slip)
}
