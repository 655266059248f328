package truth

import (
	"math"

	"landmark_ekf/localization"
)

// Bounds of the 95 % and 99 % ellipsoids of a pose: quantiles of chi-square with three degrees of freedom.
const (
	NEES95 = 7.815
	NEES99 = 11.345
)

// positionNEES95 bounds the 95 % ellipse of a position alone.
const positionNEES95 = 5.991

// Score sums up the errors of a run.
type Score struct {
	Position float64 // m, RMSE
	Heading  float64 // rad, RMSE; NaN if the truth has no heading
	Spread   float64 // m: the position RMSE that the covariance claims
	In95     float64 // share of poses whose truth lies inside the 95 % ellipsoid, or ellipse if it has no heading
	Coverage float64 // share of the truth's seconds that have an estimate
	Worst    float64 // m: the largest position error
	Final    float64 // m: the position error of the last pose scored
	Poses    int     // how many were scored; with none, the rest is zero
}

// Miss is how far one estimate is from the truth.
type Miss struct {
	Position float64 // m
	Heading  float64 // rad, signed; NaN if the truth has none, and then the NEES is that of the position
	NEES     float64 // squared Mahalanobis distance; infinite where the covariance is not positive definite
}

// Compare measures an estimate against the true pose.
func Compare(estimate localization.Estimate, truth localization.Pose) Miss {
	off := difference(estimate.Pose, truth)
	return Miss{math.Hypot(off.X, off.Y), off.Yaw, mahalanobis2(off, &estimate.Covariance)}
}

// mahalanobis2 eliminates x, then y, which leaves three independent errors.
func mahalanobis2(off localization.Pose, c *localization.Covariance) float64 {
	yOnX, yawOnX := c[0][1]/c[0][0], c[0][2]/c[0][0]
	y, varY := off.Y-yOnX*off.X, c[1][1]-yOnX*c[0][1]
	covYYaw := c[1][2] - yOnX*c[0][2]
	yawOnY := covYYaw / varY
	yaw, varYaw := off.Yaw-yawOnX*off.X-yawOnY*y, c[2][2]-yawOnX*c[0][2]-yawOnY*covYYaw
	if math.IsNaN(off.Yaw) {
		yaw, varYaw = 0, 1
	}
	if c[0][0] > 0 && varY > 0 && varYaw > 0 {
		return off.X*off.X/c[0][0] + y*y/varY + yaw*yaw/varYaw
	}
	return math.Inf(1)
}

// Scorer scores estimates as they come. It takes the first in each tenth of a second, so that a fast
// stretch of output weighs no more than a slow one.
type Scorer struct {
	track           Track
	tenths, seconds map[int64]bool // those that have been scored
	headings        int            // poses whose truth has one
	sum             Score          // sums of squares, and the count inside the ellipsoid
}

// NewScorer returns a scorer that has seen no estimate.
func NewScorer(track Track) *Scorer {
	return &Scorer{track: track, tenths: map[int64]bool{}, seconds: map[int64]bool{}}
}

// Add scores an estimate's stamp, pose and covariance, whatever its state.
func (s *Scorer) Add(estimate localization.Estimate) {
	at := seconds(estimate.Stamp)
	tenth := int64(math.RoundToEven(at * 10))
	if s.tenths[tenth] {
		return
	}
	truth, known := s.track.At(estimate.Stamp)
	if !known {
		return
	}
	s.tenths[tenth], s.seconds[int64(at)] = true, true
	miss := Compare(estimate, truth)
	s.sum.Poses++
	s.sum.Position += miss.Position * miss.Position
	bound := positionNEES95
	if !math.IsNaN(miss.Heading) {
		s.sum.Heading, s.headings, bound = s.sum.Heading+miss.Heading*miss.Heading, s.headings+1, NEES95
	}
	s.sum.Spread += estimate.Covariance[0][0] + estimate.Covariance[1][1]
	s.sum.Worst, s.sum.Final = max(s.sum.Worst, miss.Position), miss.Position
	if miss.NEES < bound {
		s.sum.In95++
	}
}

// Score returns the score of the estimates added so far.
func (s *Scorer) Score() Score {
	score, n := s.sum, float64(s.sum.Poses)
	if n == 0 {
		return Score{}
	}
	score.Position, score.Heading = math.Sqrt(score.Position/n), math.Sqrt(score.Heading/float64(s.headings))
	score.Spread, score.In95 = math.Sqrt(score.Spread/n), score.In95/n
	truthSeconds := 1
	for i, sample := range s.track[1:] {
		if int64(seconds(sample.Stamp)) != int64(seconds(s.track[i].Stamp)) {
			truthSeconds++
		}
	}
	score.Coverage = float64(len(s.seconds)) / float64(truthSeconds)
	return score
}
