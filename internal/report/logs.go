package report

import (
	"math"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
)

const (
	maxDelays      = 800
	maxInnovations = 3000

	bound95 = 1.96 // sigmas
)

type point struct{ at, value float64 }

// sensorLog is the history of one sensor.
type sensorLog struct {
	messages  beat
	sightings beat    // the messages that hold any
	delays    []point // the worst in each bin
	binWidth  float64
	channels  []*channel
}

func (s *sensorLog) addDelivery(at float64, delivery node.Delivery) {
	s.messages.add(at)
	s.binWidth = max(s.binWidth, 0.05)
	if delivery.Stamp == 0 {
		return
	}
	s.addDelay(point{at, delivery.Arrival.Sub(delivery.Stamp).Seconds()})
	for len(s.delays) > maxDelays {
		finer := s.delays
		s.delays, s.binWidth = s.delays[:0], 2*s.binWidth
		for _, delay := range finer {
			s.addDelay(delay)
		}
	}
}

func (s *sensorLog) addDelay(delay point) {
	if n := len(s.delays); n == 0 || math.Floor(delay.at/s.binWidth) != math.Floor(s.delays[n-1].at/s.binWidth) {
		s.delays = append(s.delays, delay)
	} else if math.Abs(delay.value) > math.Abs(s.delays[n-1].value) {
		s.delays[n-1] = delay
	}
}

// quantity is one row of an innovation.
type quantity struct{ name, unit string }

var (
	sightingRows = []quantity{{"range", "m"}, {"bearing", "rad"}}
	fixRows      = []quantity{{"x", "m"}, {"y", "m"}, {"heading", "rad"}}
)

// rowsOf names the rows of an update. An IMU's is its compass.
func rowsOf(role adapter.Role, update *localization.Update) []quantity {
	switch {
	case update.Rows == 0, role == adapter.RoleOdometry:
		return nil
	case role == adapter.RoleInertial, role == adapter.RoleHeading:
		return fixRows[2:]
	case !update.IsSighting:
		return fixRows[:update.Rows]
	case !update.Sighting.HasRange:
		return sightingRows[1:]
	}
	return sightingRows[:update.Rows]
}

// channel holds the innovations of one quantity of one sensor.
type channel struct {
	quantity
	used, refused   stats.Sample[point] // in sigmas
	offered, inside int
	moments         // of those used, in the unit
}

func (s *sensorLog) addInnovations(at float64, role adapter.Role, update *localization.Update) {
	for row, q := range rowsOf(role, update) {
		i := slices.IndexFunc(s.channels, func(c *channel) bool { return c.quantity == q })
		if i < 0 {
			i, s.channels = len(s.channels), append(s.channels, &channel{quantity: q})
		}
		c, sigmas := s.channels[i], update.Innovation[row]/update.Sigma[row]
		c.offered++
		if update.Verdict != localization.Used {
			c.refused.AddKeyed(stats.Scatter(c.offered), point{at, sigmas}, maxInnovations/3)
			continue
		}
		c.used.AddKeyed(stats.Scatter(c.offered), point{at, sigmas}, maxInnovations)
		if c.add(update.Innovation[row]); math.Abs(sigmas) <= bound95 {
			c.inside++
		}
	}
}

// landmarkLog holds the residuals of one landmark.
type landmarkLog struct {
	used, searched, refused int
	ranges, bearings        moments
}

// add leaves outliers out of the residuals, since one wrong id would swamp them.
func (l *landmarkLog) add(update *localization.Update) {
	switch update.Verdict {
	case localization.Used:
		l.used++
	case localization.Searching:
		l.searched++
		return
	default:
		if l.refused++; update.Verdict != localization.Suspected {
			return
		}
	}
	for row, q := range rowsOf(adapter.RoleSightings, update) {
		if q == sightingRows[0] {
			l.ranges.add(update.Innovation[row])
		} else {
			l.bearings.add(update.Innovation[row])
		}
	}
}

type moments struct{ count, sum, squares float64 }

func (m *moments) add(value float64) {
	m.count, m.sum, m.squares = m.count+1, m.sum+value, m.squares+value*value
}
func (m moments) mean() float64      { return m.sum / m.count }
func (m moments) deviation() float64 { return math.Sqrt(max(m.squares/m.count-m.mean()*m.mean(), 0)) }
