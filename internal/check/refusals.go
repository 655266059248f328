package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// This file turns the node's reasons for refusing into findings.

// Shares of a sensor that may be refused for one reason without its being at fault.
const (
	seldom = 0.1
	often  = 0.5
	mostly = 0.9
	always = 1.0 // or the reason has a finding of its own
)

// advice is what to say of one reason. The title takes the sensor's name.
type advice struct {
	tolerated     float64
	title, remedy string
}

const (
	mendDriver = "Correct its driver; ros2 topic echo shows what it sends."
	seeReport  = "ekf_node replay -o report.html shows when and where."
)

// byMessage are the reasons for which a message never reaches the estimator.
var byMessage = map[string]advice{
	clock.ZeroStamp:  {seldom, "The stamps of sensor %s are zero", "Have its driver fill in header.stamp with the instant of measuring."},
	clock.OtherClock: {seldom, "The stamps of sensor %s are on another clock", synchronize + " Look also for a second publisher on its topic."},

	string(adapter.ErrNoRange): {seldom, "Sensor %s sees landmarks at a distance of 0",
		"A tag detector does so when the camera is not calibrated. Calibrate it, and check that its camera_info has a focal length and that the tags' size is set. A radio gives 0 for an anchor that does not answer."},
	string(adapter.ErrNoMount):     {seldom, "Sensor %s names a frame that has no transform", "Publish the transform and record /tf_static, or state the sensor's mount."},
	string(adapter.ErrStaleMount):  {seldom, "The transform to sensor %s is stale", "Publish a moving mount's transform steadily, and a fixed one on /tf_static."},
	string(adapter.ErrMalformed):   {seldom, "The messages of sensor %s do not match their type", "The publisher was built with another version of the type. Give its .msg file as the sensor's definition."},
	string(adapter.ErrTooLarge):    {seldom, "The messages of sensor %s are too large", fmt.Sprintf("Have its driver send at most %d sightings, or %d beams, in a message.", adapter.MaxSightings, msgs.MaxListLength/2)},
	string(adapter.ErrNotFinite):   {seldom, "Sensor %s sends NaN or infinity", mendDriver},
	string(adapter.ErrQuaternion):  {seldom, "The orientation of sensor %s is not filled in", "Have its driver send a unit quaternion, with w = 1 for no turn."},
	string(adapter.ErrScanAngles):  {seldom, "The scans of sensor %s have no usable angles", "Have its driver fill in angle_min and angle_increment, in radians."},
	string(adapter.ErrUnevenLists): {seldom, "The lists in the messages of sensor %s differ in length", "Check that the sensor's fields name lists with one entry for each sighting."},
	string(adapter.ErrAbsent): {often, "Sensor %s marks its own readings as unusable",
		"A variance of -1, or a huge one, means that there is no reading. Have its driver state the real variance, or 0 if that is unknown."},
	string(adapter.ErrGravity):       {often, "Gravity contradicts the mount of sensor %s", "Publish its transform, or state its mount."},
	string(adapter.ErrNoFix):         {often, "Sensor %s has no fix", "Give the antenna a view of the sky, and wait for a fix before driving."},
	string(adapter.ErrNoStatus):      {seldom, "The fixes of sensor %s have no status", "Have its driver set status.status."},
	string(adapter.ErrCoordinates):   {seldom, "The fixes of sensor %s are not on Earth", "Have its driver send latitude and longitude in degrees."},
	string(adapter.ErrFarFromDatum):  {seldom, "The fixes of sensor %s are far from its datum", "Give datum as [latitude, longitude] of a place on the site."},
	string(adapter.ErrNotAbsolute):   {seldom, "Sensor %s is in the odometry frame, which drifts", "Make it a sensor of kind odometry. If the label is all that is wrong, set the sensor's frame."},
	string(adapter.ErrInMapFrame):    {seldom, "The sightings of sensor %s are in the map frame", "Have the detector publish them in its own frame. If the label is all that is wrong, set the sensor's frame."},
	string(adapter.ErrInWorldFrame):  {seldom, "The sightings of sensor %s are in a world frame", "Record /tf, or have the detector publish them in its own frame."},
	string(adapter.ErrAxesUndecided): {mostly, "The axes of sensor %s are unknown", "Drive with tags in view, or set the sensor's axes to optical or body."},
}

// byVerdict are the estimator's reasons that no other sensor has a part in.
var byVerdict = map[string]advice{
	localization.TooLate.String():   {seldom, "Sensor %s arrives too late to be used", "Have its driver publish promptly and in order, or raise history."},
	localization.TooEarly.String():  {seldom, "Sensor %s is stamped ahead of the odometry", synchronize},
	localization.Invalid.String():   {seldom, "The readings of sensor %s are empty or impossible", mendDriver},
	localization.Repeated.String():  {always, "Sensor %s repeats itself", "Its driver has hung, or gives many messages one stamp. Have it stamp each with the instant of measuring."},
	localization.Restarted.String(): {always, "The pose of sensor %s keeps jumping", "Look for a second publisher on its topic."},
}

// byMisfit are the reasons that any other fault can cause.
var byMisfit = map[string]advice{
	localization.Outlier.String():   {often, "Sensor %s disagrees with the other sensors", "Check its mount, its frame and its units. " + seeReport},
	localization.Disputed.String():  {often, "The other sensors contradict sensor %s", "Check its mount and its frame. " + seeReport},
	localization.Unmatched.String(): {mostly, "What sensor %s sees fits no landmark", "Check its mount, and that the map is of this place. " + seeReport},
	localization.Ambiguous.String(): {often, "Sensor %s cannot tell the landmarks apart", "Give initial_pose, or place the landmarks further apart and less evenly."},
}

// examineUnread reports the faults of a sensor's own messages. They come first, since to later tests the sensor would seem absent.
func (x *examination) examineUnread(sensor int) {
	stats := x.stats[sensor]
	reasons := map[string]advice{}
	for reason := range x.record(sensor).unread {
		reasons[reason] = cmp.Or(byMessage[reason], advice{often, "Sensor %s cannot be read", mendDriver})
	}
	x.reportRefusals(sensor, reasons, stats.Messages, "message")
	x.reportRefusals(sensor, byVerdict, replay.CountsOf(stats).Readings, x.playback.ReadingName(sensor))
}

func (x *examination) examineMisfits(sensor int) {
	if !slices.ContainsFunc(x.playback.Events, func(e localization.Event) bool { return e.Kind == localization.SetAside && e.Sensor == sensor }) {
		x.reportRefusals(sensor, byMisfit, replay.CountsOf(x.stats[sensor]).Readings, x.playback.ReadingName(sensor))
	}
}

func (x *examination) reportRefusals(sensor int, reasons map[string]advice, all int, noun string) {
	const fewest = 3
	for _, r := range x.stats[sensor].Refused {
		a, known := reasons[r.Reason]
		useless := mostly
		if x.set.Setup.Sensors[sensor].Kind.Role().IsMotion() { // it has no view to lose, so every message should count
			a.tolerated, useless = min(a.tolerated, often/2), often
		}
		share := float64(r.Count) / float64(all)
		if !known || share <= a.tolerated || r.Count < min(fewest, all) || x.explained(sensor, r) {
			continue
		}
		f := Finding{Severity: Warning, Fault: MostlyRefused, Title: fmt.Sprintf(a.title, x.name(sensor)),
			Evidence: fmt.Sprintf("The node refuses %s of its %s: %s.", humanize.Comma(int64(r.Count)), counted(all, noun), r.Reason), Remedy: a.remedy}
		if share > useless {
			f.Severity = Error
		}
		x.blame(sensor, f)
	}
}

// explained reports whether a finding already gives the cause of a refusal.
func (x *examination) explained(sensor int, r node.Refusal) bool {
	switch r.Reason {
	case clock.OtherClock, localization.TooLate.String(), localization.TooEarly.String():
		return x.clocks[sensor].apart || slices.ContainsFunc(x.faults[sensor], func(f Fault) bool { return f == ClockOffset || f == Late })
	}
	return x.broken[sensor]
}
