package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"sort"
	"time"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

const (
	huskyMount = "sensors.imu.mount:=[0, -0.3, 0.52, 1.5707963, 0, -1.5707963]" // the bag does not hold it
	fixTopic   = "/fix"
	outage     = 60 * time.Second
	recovery   = 10 * time.Second
)

var huskyWithGNSS = []string{huskyMount, "sensors.gps.kind:=gnss", "sensors.gps.topic:=" + fixTopic}

// fieldRun is a replay of a bag that has no ground truth.
type fieldRun struct {
	poses []localization.Estimate
	fixes []localization.Measurement
}

func runField(folder, name string, options replay.Options, parameters ...string) (run fieldRun, err error) {
	setup, err := load(parameters...)
	if err != nil {
		return run, err
	}
	options.Estimate = func(estimate *localization.Estimate) { run.poses = append(run.poses, *estimate) }
	measurements, _, err := replay.Measurements(filepath.Join(folder, "field", name, "run.bag"), setup, options)
	for _, m := range measurements {
		if _, isFix := m.Reading.(*localization.PositionFix); isFix {
			run.fixes = append(run.fixes, m)
		}
	}
	if err == nil && len(run.poses) == 0 {
		err = fmt.Errorf("%s gave no pose", name)
	}
	return run, err
}

// before returns the index of the last pose before stamp, or -1.
func (r fieldRun) before(stamp localization.Time) int {
	return sort.Search(len(r.poses), func(i int) bool { return r.poses[i].Stamp >= stamp }) - 1
}

// offset returns how far a fix is from the last pose before it, which has not yet used it.
func (r fieldRun) offset(fix localization.Measurement) float64 {
	pose, place := r.poses[max(r.before(fix.Stamp), 0)].Pose, fix.Reading.(*localization.PositionFix)
	return math.Hypot(place.X-pose.X, place.Y-pose.Y)
}

func (r fieldRun) fixAfter(stamp localization.Time) localization.Measurement {
	return r.fixes[min(sort.Search(len(r.fixes), func(i int) bool { return r.fixes[i].Stamp >= stamp }), len(r.fixes)-1)]
}

func fieldTables(folder string) ([]table, error) {
	husky, err := runField(folder, "husky-gps", replay.Options{}, huskyWithGNSS...)
	if err != nil || len(husky.fixes) == 0 {
		return nil, errors.Join(errors.New("husky-gps gave no fixes"), err)
	}
	outages, outagesErr := outageTable(folder, husky)
	ends, endsErr := endPointTable(folder, husky.fixes)
	return []table{outages, ends}, errors.Join(outagesErr, endsErr)
}

// outageTable compares husky-gps with its own fixes: with all of them, and after each minute of them is withheld.
func outageTable(folder string, whole fieldRun) (table, error) {
	t := table{name: "GNSS outages"}
	t.add("fixes withheld|driven (m)|from the fix (m)|95 %% bound (m)|10 s later (m)")
	var squares, count float64
	for _, fix := range whole.fixes {
		if whole.before(fix.Stamp) >= 0 {
			squares, count = squares+whole.offset(fix)*whole.offset(fix), count+1
		}
	}
	t.add("none (RMS over the run)|%.0f|%.2f||", driven(whole.poses), math.Sqrt(squares/count))
	start, end := whole.fixes[0].Stamp, whole.fixes[len(whole.fixes)-1].Stamp
	for from := start.Add(outage); from.Add(outage+recovery) < end; from = from.Add(outage) {
		to := from.Add(outage)
		cut, err := runField(folder, "husky-gps", replay.Options{Tamper: withhold(from, to)}, huskyWithGNSS...)
		if err != nil {
			return t, err
		}
		next := cut.fixAfter(to)
		first, last := max(cut.before(from), 0), max(cut.before(next.Stamp), 0)
		t.add("%.0f to %.0f s|%.0f|%.2f|%.2f|%.2f", from.Sub(start).Seconds(), to.Sub(start).Seconds(), driven(cut.poses[first:last+1]),
			cut.offset(next), bound95(cut.poses[last]), cut.offset(cut.fixAfter(to.Add(recovery))))
	}
	return t, nil
}

func withhold(from, to localization.Time) func(func(bag.Message)) func(bag.Message) {
	return func(deliver func(bag.Message)) func(bag.Message) {
		return func(message bag.Message) {
			if message.Topic.Name != fixTopic || message.Time < from || message.Time >= to {
				deliver(message)
			}
		}
	}
}

func driven(poses []localization.Estimate) float64 {
	var outcome replay.Outcome
	for i := range poses {
		outcome.Add(&poses[i])
	}
	return outcome.Distance
}

// endPointTable compares where odometry and IMU alone end with what robot_localization's own tests expect of the same bags.
func endPointTable(folder string, huskyFixes []localization.Measurement) (table, error) {
	t := table{name: "End points"}
	t.add("bag|source|x (m)|y (m)|from the start (m)|95 %% bound (m)")
	for _, peer := range []struct {
		name       string
		x, y       float64
		parameters []string
		fixes      []localization.Measurement
	}{{"husky-gps", -40.05, -77.00, []string{huskyMount}, huskyFixes}, {"jackal-skid", 1.02, 3.43, nil, nil}} {
		row := func(source string, x, y float64, bound string) {
			t.add("%s|%s|%.2f|%.2f|%.2f|%s", peer.name, source, x, y, math.Hypot(x, y), bound)
		}
		row("robot_localization, absolute yaw", peer.x, peer.y, "")
		for _, ours := range [][2]string{{"ours, absolute yaw", "true"}, {"ours, defaults", "false"}} {
			run, err := runField(folder, peer.name, replay.Options{}, append(peer.parameters, "sensors.imu.absolute_yaw:="+ours[1])...)
			if err != nil {
				return t, err
			}
			start, end := run.poses[0].Pose, run.poses[len(run.poses)-1]
			row(ours[0], end.Pose.X-start.X, end.Pose.Y-start.Y, fmt.Sprintf("%.2f", bound95(end)))
		}
		if n := len(peer.fixes); n > 0 {
			last := peer.fixes[n-1].Reading.(*localization.PositionFix) // the first fix is the origin
			row("GNSS, east and north", last.X, last.Y, "")
		}
	}
	return t, nil
}

func bound95(e localization.Estimate) float64 {
	return kalman.ConfidenceEllipse(e.Covariance[0][0], e.Covariance[0][1], e.Covariance[1][1], 0.95).Major
}
