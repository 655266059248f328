package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/replay"
)

const maxLandmarkRows = 300

type sensorRow struct {
	Name, Topic, Type, Rate, Delay, Gap, Reasons, ReadingName, Seen string
	Messages                                                        int
	replay.Counts
}

func (r *Recorder) sensorRows() (rows []sensorRow) {
	for i, stats := range r.playback.Node.Stats() {
		sensor, source := r.playback.Setup.Sensors[i], r.playback.Sources[i]
		if source == nil {
			if !sensor.Default {
				rows = append(rows, sensorRow{Name: sensor.Name, Topic: "not in the bag"})
			}
			continue
		}
		rows = append(rows, sensorRow{
			Name: sensor.Name, Topic: source.Name, Type: source.Type, Messages: stats.Messages, Rate: fmt.Sprintf("%.1f Hz", stats.Rate),
			Delay: fmt.Sprintf("%.3f / %.3f s", stats.Delay.Seconds(), stats.MaxDelay.Seconds()), Gap: fmt.Sprintf("%.2f s", stats.LongestGap.Seconds()),
			Counts: replay.CountsOf(stats), ReadingName: r.playback.ReadingName(i), Reasons: replay.Refusals(stats), Seen: stats.Seen.String(),
		})
	}
	return rows
}

// countsOf sums the counts of the sensors that have a role.
func (r *Recorder) countsOf(role adapter.Role) (sum replay.Counts) {
	for i, stats := range r.playback.Node.Stats() {
		if c := replay.CountsOf(stats); r.playback.Setup.Sensors[i].Kind.Role() == role {
			sum.Readings, sum.Used, sum.Searched, sum.Refused = sum.Readings+c.Readings, sum.Used+c.Used, sum.Searched+c.Searched, sum.Refused+c.Refused
		}
	}
	return sum
}

// landmarkTable accounts for every sighting: Rows and Others add up to All, which is what the table of sensors has.
type landmarkTable struct {
	Rows            []landmarkRow
	Others, All     replay.Counts
	Unseen, LeftOut int
}

type landmarkRow struct {
	ID                      string
	Used, Searched, Refused int
	Suspect                 bool
	Range, Bearing          *residual // nil where there is none
}

// residual is a mean and a deviation, as text and as a bar. The bar's numbers are percentages of its cell.
type residual struct {
	Text              string
	Left, Width, Mean float64
}

// landmarkTable lists the suspects first, then the other landmarks in the map's order.
func (r *Recorder) landmarkTable() (table landmarkTable) {
	if len(r.landmarks) == 0 {
		return table
	}
	all, suspect := r.playback.Setup.Estimator.Map.Landmarks(), map[int]int{}
	for _, s := range r.watcher.Suspects(r.playback) {
		suspect[s.Landmark] = 1
	}
	seen := slices.SortedFunc(maps.Keys(r.landmarks), func(a, b int) int { return cmp.Or(suspect[b]-suspect[a], a-b) })
	shown := seen[:min(len(seen), maxLandmarkRows)]
	table.Unseen, table.LeftOut = len(all)-len(seen), len(seen)-len(shown)
	table.All = r.countsOf(adapter.RoleSightings)
	table.Others = table.All
	var rangeReach, bearingReach float64
	for _, i := range shown {
		rangeReach, bearingReach = max(rangeReach, r.landmarks[i].ranges.reach()), max(bearingReach, r.landmarks[i].bearings.reach())
	}
	for _, i := range shown {
		log, others := r.landmarks[i], &table.Others
		others.Used, others.Searched, others.Refused = others.Used-log.used, others.Searched-log.searched, others.Refused-log.refused
		table.Rows = append(table.Rows, landmarkRow{all[i].ID, log.used, log.searched, log.refused, suspect[i] == 1, log.ranges.bar(rangeReach), log.bearings.bar(bearingReach)})
	}
	return table
}

// reach is how far from zero the bar extends.
func (m moments) reach() float64 {
	if m.count == 0 {
		return 0
	}
	return max(math.Abs(m.mean())+m.deviation(), 1e-6)
}

func (m moments) bar(reach float64) *residual {
	if m.count == 0 {
		return nil
	}
	mean, deviation := 50+50*m.mean()/reach, 50*m.deviation()/reach
	return &residual{fmt.Sprintf("%+.3f ± %.3f", m.mean(), m.deviation()), rounded(mean-deviation, 1), rounded(2*deviation, 1), rounded(mean, 1)}
}

// unrevealed names the calibration values that have no chart.
func (r *Recorder) unrevealed() string {
	var names []string
	for _, learnt := range r.playback.Node.Estimator().Calibration() {
		if !replay.Revealed(learnt) {
			names = append(names, r.playback.Setup.Sensors[learnt.Sensor].Name+" "+learnt.Name)
		}
	}
	return strings.Join(names, ", ")
}
